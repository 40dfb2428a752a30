import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { chmodSync, existsSync, readdirSync } from "node:fs";
import { createServer } from "node:http";
import { homedir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { readJavaPin } from "../../dist/toolchains/java/version.js";
import { versionToDownload } from "../../dist/toolchains/kit/version-pins.js";
import { readPythonPin } from "../../dist/toolchains/python/version.js";
import { readNodePin } from "../../dist/toolchains/typescript/version.js";
import { Project, SLOW, testWith } from "../support/project.ts";

const filesOf = (files) => {
  const tree = { paths: Object.keys(files), read: async (path) => files[path] ?? null };
  return { path: ".", tree, top: tree };
};
const READERS = { node: readNodePin, python: readPythonPin, java: readJavaPin };

test.each([
  ["node", { ".nvmrc": "v22.3.0\n", "package.json": '{"engines": {"node": ">=18"}}' }, "22.3.0"],
  ["node", { ".nvmrc": "lts/*", "package.json": '{"engines": {"node": ">=18"}}' }, ">=18"],
  ["node", { ".tool-versions": "python 3.12.1\nnodejs 22.1.0 20.1.0 # both\n" }, "22.1.0"],
  ["node", { "mise.toml": '[tools]\nnode = { version = "22" }\n' }, "22"],
  ["node", { "web/.nvmrc": "22" }, undefined],
  ["python", { ".python-version": "# ours\n3.12\n3.11\n" }, "3.12"],
  ["python", { "pyproject.toml": '[project]\nrequires-python = "~=3.10, !=3.11.*"' }, "^3.10"],
  ["python", { "pyproject.toml": '[project]\nrequires-python = "==3.12.*"' }, "3.12.*"],
  ["java", { ".tool-versions": "java temurin-21.0.2+13.0.LTS" }, "21"],
  ["java", { ".sdkmanrc": "java=8.0.402-tem" }, "1.8"],
  ["java", { "pom.xml": "<maven.compiler.release>21</maven.compiler.release>" }, ">=21"],
])("the %s pin in %j is %s", async (tool, files, range) => {
  expect((await READERS[tool](filesOf(files)))?.range).toBe(range);
});

test.each([
  ["22.3.0", "22.3.0"],
  [">=22.12.0", "22"],
  ["~22.3.1", "22.3"],
  ["^18.19 || ^22.12", "22"],
  ["18", undefined],
  ["ref:main; touch x", undefined],
  ["22; touch x", "22"],
])("for the range %j, a version manager is asked for %s", (range, version) => {
  expect(versionToDownload({ lineParts: 1, supported: ">=20" }, range)).toBe(version);
});

// A stand-in for a second installation: this Node, under another version.
const node = `#!/bin/sh\n[ "$1" = --version ] && echo v99.1.0 || PINNED=yes exec '${process.execPath}' "$@"\n`;
const MIRRORS = { mise: "MISE_NODE_MIRROR_URL", fnm: "FNM_NODE_DIST_MIRROR", nvm: "NVM_NODEJS_ORG_MIRROR" };
const NO_DOWNLOADS = Object.fromEntries(Object.values(MIRRORS).map((key) => [key, "file:///none"]));
const PINNED_TEST = 'require("node:test")("is pinned", () => require("assert").ok(process.env.PINNED));\n';

test("the pinned Node runs the tests, and a pin that nothing meets is named", async () => {
  const nvm = new Project({ "versions/node/v99.1.0/bin/node": node });
  chmodSync(join(nvm.root, "versions/node/v99.1.0/bin/node"), 0o755);
  const project = new Project({
    ".nvmrc": "99\n",
    "a.test.js": PINNED_TEST,
  }).write({ "README.md": "Pinned.\n" });
  const args = ["--base", "HEAD", "--isolation", "none"];
  const receipt = await project.verify(args, { env: { NVM_DIR: nvm.root } });
  expect([receipt.tests.passed, receipt.parts[0].tools]).toEqual([1, { node: "v99.1.0" }]);
  expect((await project.forge(["verify", ...args], { env: NO_DOWNLOADS })).stdout).toContain(
    "Version: .nvmrc asks for Node.js 99",
  );
});

/** Serves the stand-in in the layout of Node's download site. */
async function serveMirror() {
  const platform = `${process.platform}-${process.arch}`;
  const name = `node-v99.1.0-${platform}`;
  const release = new Project({
    [`${name}/bin/node`]: node,
    [`${name}/bin/npm`]: "#!/bin/sh\necho 11.0.0\n",
    [`${name}/lib/node_modules/npm/bin/npm-cli.js`]: "",
  });
  execFileSync("chmod", ["-R", "+x", join(release.root, name)]);
  const archives = Object.entries({ gz: "-cz", xz: "-cJ" }).map(([ending, flags]) => [
    `${name}.tar.${ending}`,
    execFileSync("tar", [flags, name], { cwd: release.root }),
  ]);
  const sums = archives.map(([file, data]) => `${createHash("sha256").update(data).digest("hex")}  ${file}\n`);
  const files = {
    ...Object.fromEntries(archives.map(([file, data]) => [`/v99.1.0/${file}`, data])),
    "/v99.1.0/SHASUMS256.txt": sums.join(""),
    "/index.json": JSON.stringify([{ version: "v99.1.0", date: "2020-01-01", files: [platform], lts: false }]),
    "/index.tab": `version\tdate\tfiles\nv99.1.0\t2020-01-01\t${platform}${"\t-".repeat(8)}\n`,
  };
  const server = createServer(({ url }, response) => response.writeHead(url in files ? 200 : 404).end(files[url]));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return `localhost:${server.address().port}`;
}

// nvm takes no mirror with a port.
for (const manager of ["mise", "fnm"])
  testWith(SLOW, manager)(`${manager} downloads the pinned Node, into Forge's cache`, async () => {
    const host = await serveMirror();
    const env = { ...NO_DOWNLOADS, [MIRRORS[manager]]: `http://${host}`, FORGE_ALLOW_CONFIG: "1" };
    const project = new Project({
      ".forgerc.json": { project: { sandbox: { hosts: [host] } } },
      "package.json": { engines: { node: ">=99.0.1" } },
      "a.test.js": PINNED_TEST,
    }).write({ "README.md": "Pinned.\n" });
    const receipt = await project.verify(["--base", "HEAD"], { env });
    expect([receipt.tests.passed, receipt.parts[0].tools]).toEqual([1, { node: "v99.1.0" }]);

    // The user's installations didn't get it, and a download that fails leaves the usual Node in use.
    const other = new Project({ ".nvmrc": "99\n", "a.test.js": PINNED_TEST }).write({ "README.md": "Pinned.\n" });
    expect((await other.forge(["verify", "--base", "HEAD"], { env: NO_DOWNLOADS })).stdout).toContain(
      ".nvmrc asks for Node.js 99",
    );
  });

const entries = (folder) => (existsSync(folder) ? readdirSync(folder) : []);

testWith(SLOW, "pyenv")("requires-python chooses among pyenv's versions", async ({ skip }) => {
  const usual = execFileSync("python3", ["--version"], { encoding: "utf8" }).match(/\d+\.\d+/)[0];
  const lines = entries(join(homedir(), ".pyenv/versions")).flatMap((name) => name.match(/^3\.1\d/) ?? []);
  const other = lines.find((line) => line !== usual);
  skip(!other, "needs a second Python");
  const project = new Project({
    "pyproject.toml": `[project]\nname = "a"\nversion = "1"\nrequires-python = "==${other}.*"\n`,
    "test_a.py": `import sys\nimport unittest\n\n\nclass T(unittest.TestCase):\n    def test_version(self):\n        self.assertRegex(sys.version, "^${other}")\n`,
  });
  const receipt = await project.write({ "README.md": "Pinned.\n" }).verify(["--base", "HEAD"]);
  expect(receipt.tests).toMatchObject({ passed: 1, failed: 0 });
});

testWith(SLOW, "rustup")("a Rust toolchain that rustup can't supply is named, and the default one serves", async () => {
  const project = new Project({
    "Cargo.toml": '[package]\nname = "m"\nversion = "0.1.0"\nedition = "2021"\n',
    "rust-toolchain.toml": '[toolchain]\nchannel = "1.61.0"\n',
    "src/lib.rs": "#[test]\nfn runs() {}\n",
  }).write({ "README.md": "Pinned.\n" });
  const receipt = await project.verify(["--base", "HEAD"], { env: { RUSTUP_AUTO_INSTALL: "0" } });
  expect([receipt.tests.passed, receipt.parts[0].tools.needs]).toEqual([1, expect.stringContaining("Rust 1.61.0")]);
});
