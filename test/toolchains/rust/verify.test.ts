import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { Project, SLOW, testWith } from "../../support/project.ts";

const code = (result) =>
  `pub fn two() -> u8 {\n    ${result}\n}\n\n#[test]\nfn is_two() {\n    assert_eq!(two(), 2);\n}\n`;
const MANIFEST = '[package]\nname = "m"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\n';
const files = { "Cargo.toml": MANIFEST, "src/lib.rs": code(2) };
const verify = (project, options, ...args) => project.verify(["--base", "HEAD", ...args], options);

testWith("cargo")("results are read behind a script with a feature and quiet output", async () => {
  const gated = (result) => `#![cfg(feature = "slow")]\n${code(result)}`;
  const project = new Project({
    "Cargo.toml": `${MANIFEST}[features]\nslow = []\n`,
    "src/lib.rs": gated(2),
    check: "cargo test -q --no-fail-fast --features slow -- --nocapture\n",
    ".forgerc.json": { project: { commands: { test: "sh check", lint: "true", format: "true" } } },
  }).write({ "src/lib.rs": gated(3) });
  expect((await verify(project)).findings[0]).toMatchObject({ code: "regression", file: "src/lib.rs", line: 7 });
});

testWith(SLOW, "cargo")("code that doesn't compile fails the build", async () => {
  const { findings } = await verify(new Project(files).write({ "src/lib.rs": code("deux") }));
  expect(findings[0]).toMatchObject({ code: "build_fails", evidence: expect.stringContaining("deux") });
});

testWith(SLOW, "cargo")("a link that now leads to an older file doesn't run the last tree's program", async () => {
  const project = new Project({ "Cargo.toml": MANIFEST, "src/good.rs": code(2), "src/bad.rs": code(3) });
  const link = (to) => {
    rmSync(join(project.root, "src/lib.rs"), { force: true });
    symlinkSync(to, join(project.root, "src/lib.rs"));
  };
  link("good.rs");
  project.commit({ ".forgerc.json": { concurrency: { max_test_runs: 1 } } });
  link("bad.rs");
  expect((await verify(project)).codes).toEqual(["regression"]);
});

testWith(
  SLOW,
  "cargo",
  "cargo-clippy",
  "cargo-fmt",
)("what configured clippy and rustfmt newly find fails", async () => {
  const project = new Project({ ...files, "clippy.toml": "", "rustfmt.toml": "" });
  const { findings } = await verify(project.write({ "src/lib.rs": code("return   2;") }));
  expect(findings).toContainEqual(
    expect.objectContaining({ code: "lint", severity: "fail", file: "src/lib.rs", line: 2 }),
  );
  expect(findings).toContainEqual(expect.objectContaining({ code: "format", severity: "fail", file: "src/lib.rs" }));
});

testWith(
  SLOW,
  "cargo",
  "bwrap",
)("the proof runs in the sandbox, mutants included", async () => {
  const project = new Project({ ...files, ".forgerc.json": { isolation: "os" } }).write({
    "src/lib.rs": code("1 + 1"),
  });
  expect(await verify(project, {}, "--mutate")).toMatchObject({
    verdict: "pass",
    tests: { passed: 1 },
    not_checked: [{ what: "the task" }],
  });
});
