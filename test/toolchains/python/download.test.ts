// The real uv, with a local mirror that serves one of pyenv's Pythons in the form of uv's own downloads.
import { execFileSync } from "node:child_process";
import { createReadStream, existsSync, readdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { homedir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { Project, SLOW, tempFolder, testWith } from "../../support/project.ts";

const VERSIONS = join(homedir(), ".pyenv/versions");
const output = (program, ...args) => execFileSync(program, args, { encoding: "utf8" }).trim();

async function serve(version) {
  const archive = join(tempFolder("mirror"), "python.tar.gz");
  const leftOut = ["site-packages/*", "test", "__pycache__", "config-*"].map((name) => `--exclude=${name}`);
  output("tar", "-C", VERSIONS, "-I", "gzip -1", "-cf", archive, ...leftOut, version);
  const mirror = { downloads: 0, list: join(tempFolder("list"), "downloads.json") };
  const server = createServer((_, response) => {
    mirror.downloads++;
    createReadStream(archive).pipe(response);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close());
  const [{ arch, os, libc }] = JSON.parse(output("uv", "python", "list", "--only-downloads", "--output-format=json"));
  const [major, minor, patch] = version.split(".").map(Number);
  const url = `http://127.0.0.1:${server.address().port}/python.tar.gz`;
  const entry = { name: "cpython", arch: { family: arch, variant: null }, os, libc, major, minor, patch, url };
  writeFileSync(mirror.list, JSON.stringify({ only: { ...entry, prerelease: "", sha256: null, variant: null } }));
  return mirror;
}

testWith(
  SLOW,
  "linux",
  "uv",
  "pyenv",
)("uv supplies a pinned Python once, unless downloads are off", async ({ skip }) => {
  const [usual, executable] = output("python3", "-c", "import sys; print(sys.version_info[1], sys.executable)").split(
    " ",
  );
  const installed = existsSync(VERSIONS) ? readdirSync(VERSIONS) : [];
  const version = installed.findLast((name) => /^3\.1\d\.\d+$/.test(name) && !name.startsWith(`3.${usual}.`));
  skip(!version, "needs a second Python");
  const mirror = await serve(version);
  const project = new Project({
    ".python-version": version.replace(/\d+$/, "99"),
    "test_a.py": `import sys, unittest\nclass T(unittest.TestCase):\n    def test_version(self): self.assertIn("${version}", sys.version)\n`,
  }).write({ "README.md": "Pinned.\n" });
  const env = {
    // Hides pyenv's other versions.
    PYENV_ROOT: tempFolder("pyenv"),
    PATH: `${join(executable, "..")}:${process.env.PATH}`,
    UV_PYTHON_DOWNLOADS_JSON_URL: mirror.list,
  };
  const verify = (more = {}) => project.verify(["--base", "HEAD", "--isolation", "none"], { env: { ...env, ...more } });

  const { parts } = await verify({ UV_PYTHON_DOWNLOADS: "manual" });
  expect([mirror.downloads, parts[0].tools.needs]).toEqual([0, expect.stringContaining(".python-version asks for")]);
  expect(await verify()).toMatchObject({ tests: { passed: 1 }, parts: [{ tools: { python: version } }] });
  await verify();
  expect(mirror.downloads).toBe(1);
});
