import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Project, ROOT, testWith } from "../support/project.ts";
import { tinyProject } from "../support/tiny.ts";

const EXAMPLES = join(ROOT, "docs/examples/plugins");
const plugin = (name, body = "") => `export default { name: "${name}", apiVersion: 1, apply(forge) { ${body} } };\n`;
const addsCheck = (name) =>
  `forge.addCheck({ name: "${name}", module: new URL("./${name}.mjs", import.meta.url).href });`;

testWith("npm")(
  "the guide's quality module and toolchain install and run in a project with no package.json",
  async () => {
    const project = new Project({
      "greet.sh": "echo hello\n",
      "test/greet.test.sh": 'test "$(sh greet.sh)" = hello\n',
      "studio/config.yaml": "# Ours.\nisolation: none\n",
    });
    for (const name of ["no-debugger", "shell-toolchain"])
      expect(await project.forge(["plugin", "add", join(EXAMPLES, name)])).toMatchObject({ code: 0, stderr: "" });
    expect(project.git("status", "--porcelain")).toBe("M studio/config.yaml");
    expect(project.read("studio/config.yaml")).toMatch(
      /^# Ours.\nisolation: none\nplugins:\n {2}- forge-plugin-no-debugger/,
    );

    const base = project.commit();
    project.write({ "greet.sh": "echo bye\n", "web/app.js": 'const word = "debugger";\ndebugger;\n' });
    const receipt = await project.verify(["--base", base]);
    expect(receipt.parts).toMatchObject([{ language: "shell" }]);
    expect(receipt.codes.sort()).toEqual(["breakpoint", "regression"]);
    expect(receipt.findings).toContainEqual(
      expect.objectContaining({ check: "no-debugger", file: "web/app.js", line: 2 }),
    );
  },
);

testWith("npm")(
  "a package from a git URL joins the project's own, and one that fails to load leaves no trace",
  async () => {
    const packageOf = (code) =>
      new Project({
        "package.json": { name: "forge-plugin-x", version: "1.0.0", type: "module", main: "x.js" },
        "x.js": code,
      });
    const project = new Project({ "package.json": '{"name":"app"}', ".gitignore": "node_modules\n" });
    const refused = await project.forge([
      "plugin",
      "add",
      `git+file://${packageOf('throw new Error("no licence");').root}`,
    ]);
    expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining("no licence") });
    expect(project.git("status", "--porcelain")).toBe("");

    const added = await project.forge(["plugin", "add", `git+file://${packageOf(plugin("x")).root}`, "--json"]);
    expect(added.json).toMatchObject([{ name: "x", use: "forge-plugin-x", added: true }]);
    expect(JSON.parse(project.read("package.json")).devDependencies).toHaveProperty("forge-plugin-x");
    expect((await project.forge(["plugin", "remove", "x"])).code).toBe(0);
    expect(project.read("package.json") + project.read("studio/config.yaml")).not.toContain("forge-plugin-x");
    expect(project.has("node_modules/forge-plugin-x")).toBe(false);
  },
);

test("a new plugin passes its test, and can be added and listed", async () => {
  const project = new Project({}, { name: "my café" });
  expect((await project.forge(["plugin", "new", "no-marks"])).code).toBe(0);
  const cwd = join(project.root, "no-marks");
  expect(execFileSync(process.execPath, ["--test", "--test-reporter=tap"], { cwd, encoding: "utf8" })).toContain(
    "# pass 3",
  );
  expect((await project.forge(["plugin", "add", ".", "--options", '{"marker": "WIP"}'], { cwd })).code).toBe(0);
  const [{ plugins }] = (await project.forge(["plugin", "list", "--json"])).json;
  expect(plugins).toContainEqual(expect.objectContaining({ name: "no-marks", source: "./no-marks", enabled: true }));
  expect(await project.forge(["plugin", "new", "no-marks"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("already exists"),
  });
});

test("a plugin that fails to load stops the start, is not added, and can be removed", async () => {
  const project = new Project({
    ".forgerc": "plugins: [./broken.mjs] # ours\n",
    "broken.mjs": "export default {",
    "lacks.mjs": plugin("lacks", addsCheck("gone")),
  });
  expect(await project.forge(["plugin", "list"])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/broken\.mjs failed to load/),
  });
  expect(await project.forge(["plugin", "add", "./lacks.mjs"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("The check gone"),
  });
  expect((await project.forge(["plugin", "remove", "broken.mjs"])).code).toBe(0);
  expect(project.read(".forgerc")).toBe("plugins: [] # ours\n");
});

test("a check that throws or hangs is named, and the verdict is unknown", async () => {
  const project = tinyProject({
    config: { plugins: ["./faulty.mjs"], timeouts: { check: 3 } },
    files: {
      "faulty.mjs": plugin("faulty", addsCheck("throws") + addsCheck("hangs")),
      "throws.mjs": 'export default () => { throw new Error("out of order"); };',
      "hangs.mjs": "export default () => { Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0); };",
    },
  });
  const receipt = await project.write({ "notes.txt": "new\n" }).verify(["--base", "HEAD"]);
  expect(receipt).toMatchObject({ verdict: "unknown", code: 4 });
  for (const [check, message] of [
    ["throws", /out of order/],
    ["hangs", /The check hangs failed/],
  ])
    expect(receipt.findings).toContainEqual(
      expect.objectContaining({ check, code: "check_crashed", message: expect.stringMatching(message) }),
    );
});
