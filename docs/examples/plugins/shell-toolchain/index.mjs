// Each test/*.test.sh is one test. It passes by exiting 0, and is skipped by exiting 77.
const isTest = (path) => path.startsWith("test/") && path.endsWith(".test.sh");
const STATUS = { 0: "passed", 77: "skipped" };

/** @type {import("forge-agent").Toolchain} */
const shell = {
  name: "shell",
  detect: async (tree) => (tree.paths.some(isTest) ? ["."] : []),
  roleOf: (path) => (!path.endsWith(".sh") ? "other" : path.startsWith("test/") ? "test" : "code"),
  tools: async (workspace) => ({ system: (await workspace.run(["uname", "-sr"])).stdout.trim() }),

  // A toolchain reports what each test did. The kernel compares that with the base, and judges.
  async test(workspace) {
    const tests = [];
    for (const file of workspace.tree.paths.filter(isTest)) {
      const { exitCode, output } = await workspace.run(["sh", file]);
      tests.push({ id: file, file, status: STATUS[exitCode] ?? "failed", message: output });
    }
    const failed = tests.filter(({ status }) => status === "failed");
    return {
      tests,
      complete: true,
      exitCode: failed.length > 0 ? 1 : 0,
      output: failed.map(({ message }) => message).join(""),
    };
  },
};

/** @type {import("forge-agent").Plugin} */
export default {
  name: "shell-toolchain",
  apiVersion: 1,
  description: "Proves projects of shell scripts.",
  apply: (forge) => forge.addToolchain(shell),
};
