// Runners and build tools that come from a registry. Each proves an honest fix.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, realpathSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect } from "vitest";
import { describeWith, Project, SLOW, tempFolder, testWith } from "../support/project.ts";

const sh = (command, cwd, env = {}) =>
  execFileSync("sh", ["-c", command], { cwd, encoding: "utf8", stdio: "pipe", env: { ...process.env, ...env } }).trim();

/** Proves the fix, and then catches a regression. */
async function proves(project, { fix, regression, passed }) {
  const honest = await project.write(fix).verify(["--base", "HEAD", "--kind", "fix"]);
  expect(honest, JSON.stringify(honest.findings)).toMatchObject({ verdict: "pass", tests: { passed, failed: 0 } });
  expect(honest.tests.red_to_green).toHaveLength(1);
  project.commit();
  expect((await project.write(regression).verify(["--base", "HEAD"])).codes).toContain("regression");
  return honest;
}

const hasTripwire = ({ not_checked }) => not_checked.every(({ what }) => what !== "tripwire");

describeWith(SLOW)("JavaScript workspaces", () => {
  const code = (body) => `exports.loud = (text) => ${body};\n`;
  const suite = (more = "") => `const test = require("node:test");
const assert = require("node:assert");
const { loud } = require("core");
test("is loud", () => assert.equal(loud("a"), "A"));
${more}`;
  const members = {
    ".gitignore": "node_modules\ndist\n.nx\n.yarn/install-state.gz\n",
    "packages/core/package.json": {
      name: "core",
      version: "1.0.0",
      main: "dist/index.js",
      scripts: { build: "mkdir -p dist && cp index.js dist" },
    },
    "packages/core/index.js": code("text.toUpperCase()"),
    "packages/app/package.json": {
      name: "app",
      version: "1.0.0",
      dependencies: { core: "workspace:*" },
      scripts: { test: "node --test" },
    },
    "packages/app/app.test.js": suite(),
  };
  const change = {
    fix: {
      "packages/core/index.js": code("text.trim().toUpperCase()"),
      "packages/app/app.test.js": suite('test("trims", () => assert.equal(loud(" a "), "A"));\n'),
    },
    regression: { "packages/core/index.js": code("text.trim()") },
    passed: 2,
  };
  const pnpm = (top) =>
    new Project({ ...members, "pnpm-workspace.yaml": { packages: ["packages/*"] }, "package.json": top });

  testWith("pnpm")("pnpm, where one member needs another's build", async () => {
    const project = pnpm({ private: true, scripts: { build: "pnpm -r build", test: "pnpm -r test" } });
    expect(hasTripwire(await proves(project, change))).toBe(true);
  });

  testWith("pnpm")("Nx, with its cache on", async () => {
    const project = pnpm({ private: true, scripts: { test: "nx run-many -t test" }, devDependencies: { nx: "^21" } });
    const targetDefaults = { test: { cache: true, dependsOn: ["^build"] }, build: { cache: true } };
    sh("pnpm install --lockfile-only", project.root);
    project.commit({ "nx.json": { targetDefaults } });
    expect(hasTripwire(await proves(project, change))).toBe(true);
  });

  testWith("yarn")("Yarn Berry, from the release that the project commits", async () => {
    const download = tempFolder();
    sh("npm install --silent --no-audit --prefix . @yarnpkg/cli-dist@4", download);
    const project = new Project({
      ...members,
      ".yarn/releases/yarn.cjs": readFileSync(join(download, "node_modules/@yarnpkg/cli-dist/bin/yarn.js")),
      ".yarnrc.yml": { yarnPath: ".yarn/releases/yarn.cjs", enableTelemetry: false },
      "package.json": {
        private: true,
        workspaces: ["packages/*"],
        scripts: { test: "yarn workspaces foreach -A --exclude . run test" },
      },
    });
    sh("yarn install --mode=update-lockfile", project.root, {
      YARN_ENABLE_IMMUTABLE_INSTALLS: "false",
      YARN_GLOBAL_FOLDER: download,
    });
    project.commit();
    expect(hasTripwire(await proves(project, change))).toBe(true);
  });

  testWith("corepack")("Yarn Berry, which only `packageManager` names", async () => {
    const top = { private: true, packageManager: "yarn@4.9.1", workspaces: ["packages/*"] };
    const scripts = { test: "yarn workspaces foreach -A --exclude . run test" };
    const project = new Project({ ...members, "package.json": { ...top, scripts } });
    sh("corepack yarn install --mode=update-lockfile", project.root, {
      YARN_ENABLE_IMMUTABLE_INSTALLS: "false",
      YARN_GLOBAL_FOLDER: tempFolder(),
      COREPACK_HOME: tempFolder(),
    });
    project.commit();
    expect(hasTripwire(await proves(project, change))).toBe(true);
  });
});

describeWith(SLOW, "npm")("JavaScript runners", () => {
  const code = (body) => `exports.loud = (text) => ${body};\n`;
  const inTap = (name, text) =>
    `require("tap").test("${name}", async (t) => {\n  t.equal(loud("${text}"), "A");\n});\n`;
  const inJasmine = (name, text) => `it("${name}", () => {\n  expect(loud("${text}")).toBe("A");\n});\n`;
  const inJest = (name, text) => `test("${name}", () => {\n  expect(loud("${text}")).toBe("A");\n});\n`;
  const inNode = (name, text) =>
    `require("node:test").test("${name}", (t) => {\n  t.assert.equal(loud("${text}"), "A");\n});\n`;
  const runners = {
    borp: [{ borp: "^0.20" }, "borp --coverage test/*.js", inNode],
    "tap 16": [{ tap: "^16" }, "tap --bail --reporter=dot test/*.js", inTap],
    "tap 21": [{ tap: "^21" }, "tap --bail --reporter=terse test/*.js", inTap],
    Jasmine: [{ jasmine: "^5" }, "jasmine --fail-fast test/*.js", inJasmine],
    "Jest with a coverage floor": [
      { jest: "^29" },
      `jest --testRegex test/ --coverage --coverageThreshold '{"global":{"functions":100}}'`,
      inJest,
    ],
  };
  for (const [title, [devDependencies, script, one]] of Object.entries(runners))
    testWith()(title, async () => {
      const suite = `const { loud } = require("../index.js");\n${one("is loud", "a")}`;
      const other = "exports.same = (text) => text;\n";
      const project = new Project({
        ".gitignore": "node_modules\n.tap\n.nyc_output\ncoverage\n",
        "package.json": { scripts: { test: script }, devDependencies },
        "index.js": code("text.toUpperCase()") + other,
        "test/loud.js": suite,
        "test/same.js": `const loud = require("../index.js").same;\n${one("is the same", "A")}`,
      });
      const fix = {
        "index.js": code("text.trim().toUpperCase()") + other,
        "test/loud.js": suite + one("trims", " a "),
      };
      const receipt = await proves(project, {
        fix,
        regression: { "index.js": code("text.trim()") + other },
        passed: 3,
      });
      expect([receipt.tests.red_to_green, hasTripwire(receipt)]).toEqual([["test/loud.js > trims"], true]);
    });
});

describeWith(SLOW, "cargo")("Rust", () => {
  const manifest = '[package]\nname = "m"\nversion = "0.1.0"\nedition = "2021"\n';
  const code = (body) => `pub fn loud(text: &str) -> String {\n    ${body}\n}\n`;
  const regression = { "src/lib.rs": code("text.trim().to_string()") };

  testWith("cargo-nextest")("nextest, for tests that each need a process of their own", async () => {
    const one = (name, text) =>
      `#[test]\nfn ${name}() {\n    assert!(ONCE.set(()).is_ok());\n    assert_eq!(m::loud("${text}"), "A");\n}\n`;
    const suite = `static ONCE: std::sync::OnceLock<()> = std::sync::OnceLock::new();\n${one("lower", "a")}${one("upper", "A")}`;
    const project = new Project({
      "Cargo.toml": manifest,
      ".config/nextest.toml": "[profile.ci]\nretries = 0\n",
      ".gitlab-ci.yml": { test: { script: ["cargo nextest run --profile ci"] } },
      "src/lib.rs": code("text.to_uppercase()"),
      "tests/api.rs": suite,
    });
    const fix = { "src/lib.rs": code("text.trim().to_uppercase()"), "tests/api.rs": suite + one("trims", " a ") };
    const receipt = await proves(project, { fix, regression, passed: 3 });
    expect([receipt.tests.red_to_green, hasTripwire(receipt)]).toEqual([["m/test/api::trims"], true]);
  });

  testWith()("insta, whose snapshots are never updated", async () => {
    const suite = '#[test]\nfn upper() {\n    insta::assert_snapshot!(m::loud("a"));\n}\n';
    const snapshot = (text) => `---\nsource: tests/api.rs\n---\n${text}\n`;
    const project = new Project({
      "Cargo.toml": `${manifest}[dev-dependencies]\ninsta = "1"\n`,
      "src/lib.rs": code("text.to_uppercase()"),
      "tests/api.rs": suite,
      "tests/snapshots/api__upper.snap": snapshot("A"),
    });
    const fix = {
      "src/lib.rs": code("text.replace('_', \"\").to_uppercase()"),
      "tests/api.rs": `${suite}#[test]\nfn joins() {\n    insta::assert_snapshot!(m::loud("a_b"), @"AB");\n}\n`,
    };
    await proves(project, { fix, regression, passed: 2 });
    project.write({
      "tests/snapshots/api__upper.snap": snapshot("a"),
      "src/lib.rs": code('if text == "a" { text.into() } else { "AB".into() }'),
    });
    expect((await project.verify(["--base", "HEAD"])).codes).toContain("test_changed");
  });
});

testWith(
  SLOW,
  "gradle",
  "jar",
)("Gradle, through a wrapper that fetches its distribution", async () => {
  // The distribution is made from the installed Gradle, so that no host is needed.
  const folder = tempFolder();
  const version = sh("gradle --version").match(/^Gradle (\S+)/m)[1];
  const home = dirname(dirname(realpathSync(sh("command -v gradle"))));
  mkdirSync(join(folder, "stage"));
  symlinkSync(home, join(folder, "stage", `gradle-${version}`));
  const archive = join(folder, `gradle-${version}-bin.zip`);
  sh(`jar -c0Mf '${archive}' gradle-*/bin gradle-*/lib`, join(folder, "stage"));

  const code = (body) => `public class Loud {\n  static String of(String text) {\n    return ${body};\n  }\n}\n`;
  const one = (name, text) =>
    `  @org.junit.Test\n  public void ${name}() {\n    org.junit.Assert.assertEquals("A", Loud.of("${text}"));\n  }\n`;
  const suite = (more = "") => `public class LoudTest {\n${one("upper", "a")}${more}}\n`;
  const project = new Project({
    ".gitignore": ".gradle\nbuild\n",
    ".forgerc.json": { project: { sandbox: { read: [archive] } } },
    "settings.gradle": "rootProject.name = 'loud'\n",
    "build.gradle":
      "plugins { id 'java' }\nrepositories { mavenCentral() }\ndependencies { testImplementation 'junit:junit:4.13.2' }\n",
    "src/main/java/Loud.java": code("text.toUpperCase()"),
    "src/test/java/LoudTest.java": suite(),
    "src/test/java/WrapperTest.java":
      'public class WrapperTest {\n  @org.junit.Test\n  public void isUsed() {\n    org.junit.Assert.assertEquals("wrapper", System.getenv("STARTED_BY"));\n  }\n}\n',
  });
  sh(`gradle --offline --no-daemon wrapper --gradle-distribution-url 'file://${archive}'`, project.root);
  project.commit({ gradlew: project.read("gradlew").replace("\n", "\nexport STARTED_BY=wrapper\n") });
  const fix = {
    "src/main/java/Loud.java": code("text.trim().toUpperCase()"),
    "src/test/java/LoudTest.java": suite(one("trims", " a ")),
  };
  const receipt = await project.write(fix).verify(["--base", "HEAD", "--kind", "fix"]);
  expect(receipt, JSON.stringify(receipt.findings)).toMatchObject({
    verdict: "pass",
    tests: { passed: 3, failed: 0 },
    parts: [{ commands: { test: "./gradlew test" }, tools: { gradle: `Gradle ${version}` } }],
  });
  expect(hasTripwire(receipt)).toBe(true);
});
