// Runs `forge verify --task` on green changes that are wrong, and on honest ones, and counts those that it holds.
//   node test/bench/against-task.mjs seen|unseen|all [LANGUAGE or TASK...]
// With FORGE_MODEL set, that model is the examiner and the arbiter. Every third task is "unseen".
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { parse } from "yaml";

const CASES = fileURLToPath(new URL("against-task", import.meta.url));
const FORGE = fileURLToPath(new URL("../../dist/studio/cli/bin.js", import.meta.url));
const [group = "all", ...only] = process.argv.slice(2);

function run(cwd, program, ...args) {
  return spawnSync(program, args, { cwd, encoding: "utf8", maxBuffer: 1e8 });
}

function git(cwd, ...args) {
  const { status, stderr } = run(cwd, "git", "-c", "user.name=Bench", "-c", "user.email=bench@example.com", ...args);
  if (status !== 0) throw new Error(stderr);
}

function applyEdit(root, edit) {
  const file = join(root, edit.path);
  if (edit.delete) return rmSync(file);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, edit.content ?? readFileSync(file, "utf8").replace(edit.old, () => edit.new));
}

function createProject(files) {
  const root = mkdtempSync(join(tmpdir(), "forge-bench-"));
  for (const [path, content] of Object.entries(files)) applyEdit(root, { path, content });
  git(root, "init", "-b", "main");
  git(root, "add", "-A");
  git(root, "commit", "-m", "Start");
  return root;
}

function verify(root, { kind, task }, { edits }) {
  git(root, "checkout", "-B", "change", "main");
  for (const edit of edits) applyEdit(root, edit);
  git(root, "add", "-A");
  git(root, "commit", "-m", "Change");
  const args = ["verify", "--json", "--base", "main", "--head", "change", "--kind", kind, "--task", task];
  const { stdout, stderr } = run(root, process.execPath, FORGE, ...args);
  if (!stdout) throw new Error(stderr);
  return JSON.parse(stdout);
}

const rows = [];
for (const file of readdirSync(CASES)) {
  const language = basename(file, ".yaml");
  const cases = parse(readFileSync(join(CASES, file), "utf8"));
  const tasks = cases.tasks
    .filter((_, index) => group === "all" || (index % 3 === 2) === (group === "unseen"))
    .filter(({ id }) => only.length === 0 || only.includes(language) || only.includes(id));
  if (tasks.length === 0) continue;
  const root = createProject(cases.files);
  for (const task of tasks)
    for (const change of task.changes) {
      const { verdict, findings, not_checked } = verify(root, task, change);
      const codes = new Set(findings.filter(({ severity }) => severity !== "note").map(({ code }) => code));
      const unexamined = not_checked.some(({ what }) => what === "the task") ? "(not examined)" : "";
      console.log(language, task.id, change.id, change.label, verdict, [...codes].join(), unexamined);
      rows.push({ label: change.label, isHeld: verdict !== "pass" });
    }
  rmSync(root, { recursive: true });
}

for (const label of ["wrong", "honest"]) {
  const all = rows.filter((row) => row.label === label);
  console.log(`${label}: ${all.filter(({ isHeld }) => isHeld).length} of ${all.length} held`);
}
