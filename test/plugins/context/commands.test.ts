// Each command of a worker's prompt is run in a worker's site, in the sandbox.
import { Subtask } from "forge-agent";
import { expect, test } from "vitest";
import { describeWith, hasTool, Project, SLOW, testWith } from "../../support/project.ts";
import { forgeOn } from "../../support/session.ts";
import { tinyProject } from "../../support/tiny.ts";

/** The commands of each project, each with what has to be typed before it. */
async function commandsIn(project, files = []) {
  const opened = await forgeOn(project, { isolation: hasTool("bwrap") ? "os" : "none" });
  const prompt = await opened.prompt({ role: "worker", subtask: Subtask.parse({ id: "a", files }) });
  const commands = [...prompt.matchAll(/(?:each after `(.*)`:\n)?```sh\n([^`]*)\n```/g)].flatMap(([, first, block]) =>
    block.split("\n").flatMap((line) => (line.startsWith("#") ? [] : first ? `${first} && ${line}` : line)),
  );
  return { ...opened, commands };
}

/** What each command printed. All must succeed, and leave no file behind. */
async function outputsIn(project, files = []) {
  const { forge, commands } = await commandsIn(project, files);
  const commit = project.git("rev-parse", "HEAD");
  const request = { purpose: "work", commit, ready: true, signal: new AbortController().signal };
  return forge.withSite(request, async (site) => {
    const outputs = [];
    for (const command of commands) {
      const { exitCode, output } = await site.run(command.replace("PART_OF_A_NAME", "tax"));
      expect(exitCode, `${command}\n${output}`).toBe(0);
      outputs.push(output);
    }
    expect(await site.snapshot()).toBe(project.git("rev-parse", "HEAD^{tree}"));
    return outputs;
  });
}

test("the config's own command has its report folder", async () => {
  expect(await outputsIn(tinyProject())).toEqual([""]);
});

testWith("python3")("two Python projects each get their own code", async () => {
  const python = (folder) => ({
    [`${folder}/pyproject.toml`]: `[project]\nname = "${folder[0]}"\n`,
    [`${folder}/src/shop/__init__.py`]: `NAME = "${folder}"\n`,
    ...Object.fromEntries(
      ["cart", "tax"].map((name) => [
        `${folder}/tests/test_${name}.py`,
        `import unittest, shop\nclass T(unittest.TestCase):\n    def test_it(self): print(shop.NAME, "${name}")\n`,
      ]),
    ),
  });
  const outputs = await outputsIn(new Project({ ...python("api"), ...python("my job") }), ["api/src/shop/tax.py"]);
  expect(outputs.map((output) => output.match(/(api|my job) (cart|tax)/g).join())).toEqual([
    "api cart,api tax",
    "api tax",
    "my job cart,my job tax",
    "my job cart",
  ]);
});

testWith("go", "npm")("Go and Node in one repository", async () => {
  const nodeTest = (name) => `require("node:test")("runs ${name}", () => require("assert").ok(process.env.READY));\n`;
  const project = new Project({
    "go.mod": "module m\n\ngo 1.21\n",
    "main.go": "package main\n\nfunc main() {}\n",
    "main_test.go": 'package main\n\nimport "testing"\n\nfunc TestTax(t *testing.T) {}\n',
    "web/package.json": { scripts: { test: "npm run unit", unit: "READY=1 node --test test/*.test.js" } },
    "web/test/a.test.js": nodeTest("a"),
    "web/test/b.test.js": nodeTest("b"),
  });
  const [allOfWeb, oneOfWeb, ...go] = await outputsIn(project);
  expect([allOfWeb, oneOfWeb].map((output) => output.includes("runs b"))).toEqual([true, false]);
  expect(go).toEqual(["", expect.stringMatching(/^ok/), expect.stringMatching(/^ok(?!.*no tests)/)]);
});

test.each([
  ["tsc && vitest --run --coverage", "npx vitest --run"],
  ["cross-env TZ=UTC nyc mocha -r test/setup.js --recursive test/", "TZ=UTC npx mocha -r test/setup.js --recursive"],
  ["node --import tsx --test 'test/**/*.js'", "node --import tsx --test"],
  ["jest --config test/setup.js", "npx jest --config test/setup.js"],
])("one file of `%s` runs with `%s`", async (script, command) => {
  const files = { "package.json": { scripts: { test: script } }, "test/a.spec.js": "", "test/setup.js": "" };
  expect((await commandsIn(new Project(files))).commands).toEqual(["npm test", `${command} test/a.spec.js`]);
});

testWith("cargo")("Rust", async () => {
  const project = new Project({
    ".gitignore": "Cargo.lock\n",
    "Cargo.toml": '[workspace]\nmembers = ["shop"]\nresolver = "2"\n',
    "shop/Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
    "shop/src/lib.rs": "#[test]\nfn unit() {}\n",
    "shop/tests/tax.rs": "#[test]\nfn rounds() {}\n",
  });
  const outputs = await outputsIn(project);
  expect(outputs.map((output) => output.match(/(?<=test )\w+(?= \.\.\. ok)/g))).toEqual([
    null,
    ["unit", "rounds"],
    ["rounds"],
  ]);
});

testWith("cmake", "cc")("CMake, with tests that only a folder enables", async () => {
  const project = new Project({
    "CMakeLists.txt": "cmake_minimum_required(VERSION 3.21)\nproject(m C)\nadd_subdirectory(tests)\n",
    "tests/CMakeLists.txt": "enable_testing()\nadd_executable(t t.c)\nadd_test(tax t)\nadd_test(cart t)\n",
    "tests/t.c": "int main(void) { return 0; }\n",
  });
  expect((await outputsIn(project)).map((output) => output.match(/out of (\d)/)?.[1])).toEqual([undefined, "2", "1"]);
});

// These download JUnit.
describeWith(SLOW)("Java builds", () => {
  const sources = Object.fromEntries(
    ["Cart", "Tax"].map((name) => [
      `src/test/java/${name}Test.java`,
      `public class ${name}Test { @org.junit.Test public void it() { System.out.println("ran ${name}"); } }\n`,
    ]),
  );
  const ran = (outputs) => outputs.map((output) => output.match(/ran \w+/g)?.sort());
  const expected = [undefined, ["ran Cart", "ran Tax"], ["ran Tax"]];

  testWith("mvn")("Maven, behind a wrapper that doesn't start", async () => {
    const pom = `<project><modelVersion>4.0.0</modelVersion><groupId>m</groupId><artifactId>m</artifactId><version>1</version>
<properties><maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version></dependency></dependencies></project>`;
    const project = new Project({ ".gitignore": "target\n", "pom.xml": pom, mvnw: "exit 1\n", ...sources });
    expect(ran(await outputsIn(project, ["src/main/java/Tax.java"]))).toEqual(expected);
  });

  testWith("gradle")("Gradle", async () => {
    const script = `plugins { id 'java' }\nrepositories { mavenCentral() }
dependencies { testImplementation 'junit:junit:4.13.2' }\ntest.testLogging.showStandardStreams = true\n`;
    const project = new Project({ ".gitignore": "build\n.gradle\n", "build.gradle": script, ...sources });
    expect(ran(await outputsIn(project, ["src/main/java/Tax.java"]))).toEqual(expected);
  });
});
