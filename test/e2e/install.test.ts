import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scriptedModel } from "forge-agent/testing";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { Project, ROOT, SLOW, startForge, tempFolder, testWith } from "../support/project.ts";

const npm = (cwd, ...args) => execFileSync("npm", [...args, "--silent"], { cwd, encoding: "utf8" }).trim();
const binIn = (folder) => join(folder, "node_modules/.bin/forge");
const runDemo = (cwd) => execFileSync(binIn(cwd), ["demo"], { cwd, encoding: "utf8" });

/** The guide's code blocks that start with a file name in a comment, by that name. */
function readGuideFiles() {
  const guide = readFileSync(join(ROOT, "docs/plugins.md"), "utf8");
  const blocks = guide.matchAll(/^```\w+\n(?:\/\/|#) (\S+\.\w+)\n(.*?)^```$/gms);
  return Object.fromEntries([...blocks].map(([, name, text]) => [name, text]));
}

test("the demo says that it is scripted, catches the lie, and lands", async () => {
  const { code, stdout } = await startForge(["demo"], { cwd: tempFolder(), env: { TMPDIR: tempFolder() } }).ended;
  expect(stdout).toMatch(/scripted.*false claim caught.*attempt 2.*done {2}Landed on main.*PASS/s);
  expect(code).toBe(0);
});

testWith(SLOW)("the package installs from a git URL, and the demo runs there", () => {
  const cwd = tempFolder();
  npm(cwd, "install", "--prefix", cwd, `git+file://${ROOT}`);
  expect(runDemo(cwd)).toContain("Landed on main");
});

describe("the packed package, installed outside the repository", () => {
  const { "studio/agents/docs-reviewer.yaml": roleFile, ...guideFiles } = readGuideFiles();
  const plugins = Object.keys(guideFiles).filter((name) => name.endsWith(".ts"));
  let folder: string;

  beforeAll(() => {
    folder = tempFolder();
    const tarball = npm(ROOT, "pack", "--ignore-scripts", "--pack-destination", folder);
    writeFileSync(join(folder, "package.json"), JSON.stringify({ type: "module" }));
    npm(folder, "install", "--prefer-offline", "--no-audit", `./${tarball}`, "zod@4", "@types/node@20");
    for (const [name, text] of Object.entries(guideFiles)) writeFileSync(join(folder, name), text);
  });

  /** Compiles the guide's files, and one more. */
  function compile(extraSource: string) {
    writeFileSync(join(folder, "extra.ts"), extraSource);
    return spawnSync(join(ROOT, "node_modules/.bin/tsc"), [], { cwd: folder, encoding: "utf8" });
  }

  const APP = "add() { echo $(($1 + $2)); }\n";
  const DOUBLE = "double() { add $1 $1; }\n";
  const DOUBLE_TEST = '. ./app.sh\n[ "$(double 2)" = 4 ]\n';

  /** A project of shell scripts, which only the guide's toolchain can test, with all of the guide's plugins. */
  const createProject = (config = {}) =>
    new Project({
      "app.sh": APP,
      "settings.ini": "cache = on\n",
      "test/add.test.sh": '. ./app.sh\n[ "$(add 1 2)" = 3 ]\n',
      "studio/agents/docs-reviewer.yaml": roleFile,
      "studio/config.yaml": { isolation: "none", plugins: plugins.map((name) => join(folder, name)), ...config },
    });

  test("the demo runs", () => {
    expect(runDemo(folder)).toContain("Landed on main");
  });

  test("the guide's plugins compile with strict tsc, and every built-in service has a type", () => {
    expect(plugins).toEqual(expect.arrayContaining(["docs-reviewer.ts", "no-cache.ts", "shell-syntax.ts", "shell.ts"]));
    const sources = execFileSync("grep", ["-rhoE", 'provide\\(\\s*"[^"]+"', "plugins", "quality", "toolchains"], {
      cwd: join(ROOT, "dist"),
      encoding: "utf8",
    });
    const services = [...new Set(sources.match(/"[^"]+"/g))];
    expect(services).toEqual(expect.arrayContaining(['"models"', '"profile"', '"docker"']));
    // Only `any` is assignable to a symbol, so each of these lines must be an error.
    const uses = services.map((name) => `forge.use(${name});\n// @ts-expect-error\nvalue = await forge.use(${name});`);
    const header = 'import type { Forge } from "forge-agent";\ndeclare const forge: Forge;\ndeclare let value: symbol;';
    expect(compile([header, ...uses].join("\n"))).toMatchObject({ stdout: "", status: 0 });
  });

  test("a wrong use of a service doesn't compile", () => {
    const source = `import type { Forge } from "forge-agent";
      export const ask = async (forge: Forge) => (await forge.use("models")).question();`;
    expect(compile(source).stdout).toContain("Property 'question' does not exist on type 'Models'");
  });

  test("the guide's test of its check passes", () => {
    const args = ["--test", "--test-reporter=tap", "check.test.mjs"];
    expect(execFileSync(process.execPath, args, { cwd: folder, encoding: "utf8" })).toContain("# pass 2");
  });

  test("its toolchain, check and proof steps judge a change in forge verify", async () => {
    const project = createProject();
    const verify = () => project.verify([], { bin: binIn(folder) });

    project.write({ "app.sh": APP + DOUBLE, "test/double.test.sh": DOUBLE_TEST });
    expect(await verify()).toMatchObject({
      verdict: "pass",
      tests: { passed: 2, red_to_green: ["test/double.test.sh"] },
      steps: expect.arrayContaining(["no-cache", "shell-syntax"]),
    });

    project.write({
      "app.sh": `${APP + DOUBLE}# TODO\n`,
      "release.sh": "if true; then\n",
      "test/double.test.sh": `grep -q "cache = on" settings.ini || exit 1\n${DOUBLE_TEST}`,
    });
    expect(await verify()).toMatchObject({
      verdict: "fail",
      codes: expect.arrayContaining(["todo", "needs_cache", "bad_syntax"]),
    });
  });

  test("its agent sends a change back, and the repair lands", async () => {
    const undocumented = ({ prompt }) => ({ json: { undocumented: prompt.includes("+Doubles") ? [] : ["double"] } });
    const model = await scriptedModel({ roles: { "docs-reviewer": undocumented } });
    onTestFinished(() => model.close());
    // It writes the README only when its prompt has the agent's finding, the house rules and the release note.
    const worker = join(tempFolder(), "worker.sh");
    writeFileSync(
      worker,
      `printf %s '${APP + DOUBLE}' > app.sh
      printf %s '${DOUBLE_TEST}' > test/double.test.sh
      for text in "Document double" "British spelling" "is a patch"; do grep -q "$text" "$FORGE_PROMPT_FILE" || exit 0; done
      echo "Doubles a number." > README.md`,
    );
    const project = createProject({
      worker_runtime: "command",
      worker_command: `sh ${worker}`,
      disable: ["decomposer", "intake", "examiner", "reviewer"],
    });
    project.commit({ "studio/backlog.yaml": { epics: [{ id: "E1", title: "Add double" }] } });

    const { outcome, of } = await project.run([], { bin: binIn(folder), env: model.env });

    expect(outcome).toMatchObject({ kind: "done" });
    expect(project.read("README.md")).toBe("Doubles a number.\n");
    const reviews = model.requests.filter(({ role }) => role === "docs-reviewer");
    expect(reviews).toHaveLength(2);
    expect(reviews[0].system).toContain("List the user-facing features");
    expect(of("ticket_closed")).toMatchObject([{ ticket: "T-E1" }]);
  });

  test("its command uses its service", async () => {
    const { stdout } = await createProject().forge(["tracker", "list", "bug"], { bin: binIn(folder) });
    expect(stdout).toBe("An example bug ticket\n");
  });
});
