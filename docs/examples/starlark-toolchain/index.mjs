import { readFile } from "node:fs/promises";
import { addLanguage, reachBy, requireTool, sourceSteps } from "forge-agent/kit";
import { isTestFile, roleOf } from "./roles.mjs";

const urlOf = (file) => new URL(file, import.meta.url).href;

/** @type {import("forge-agent/kit").Language} */
const language = {
  name: "starlark",
  extensions: [".star"],
  // Starlark's syntax is a subset of Python's.
  grammar: import.meta.resolve("@ast-grep/lang-python"),
  checks: urlOf("./checks.mjs"),
  graph: urlOf("./graph.mjs"),
};

/** @type {import("forge-agent").Toolchain} */
const toolchain = {
  name: "starlark",
  detect: async (tree) => (tree.paths.some(isTestFile) ? ["."] : []),
  roleOf,
  async test(workspace) {
    const runner = await readFile(new URL("./runner.py", import.meta.url), "utf8");
    const result = await workspace.run(["python3", "-Ic", runner, ...workspace.tree.paths.filter(isTestFile)]);
    const report = result.stdout.match(/^RESULTS (.*)$/m)?.[1];
    return { ...result, tests: JSON.parse(report ?? "[]"), complete: report !== undefined };
  },

  tools: async (workspace) => ({ python: await requireTool(workspace, ["python3", "--version"]) }),
  ...sourceSteps(urlOf("./dialect.mjs")),
  reach: reachBy(roleOf),
};

/** @type {import("forge-agent").Plugin} */
export default {
  name: "starlark",
  apiVersion: 1,
  description: "Starlark, tested by the functions in *_test.star.",
  apply(forge) {
    addLanguage(language);
    forge.addToolchain(toolchain);
  },
};
