// The cost of the static checks on a large diff, against only parsing it, side by side in the same pool.
//   npm run build && node test/bench/static-checks.mjs [--lines 100000] [--rounds 5] [FOLDER...]
// The diff adds the source files under the folders (default: this repository), again under new paths until it is long enough.

import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { readChange } from "../../dist/kernel/git/change.js";
import { runStaticChecks } from "../../dist/kernel/proof/checks.js";
import { openHost } from "../../dist/kernel/session/open-host.js";
import { builtins } from "../../dist/plugins/builtins.js";
import plugins from "../../dist/quality/checks/index.js";
import { readProject } from "../../dist/studio/loader/read-project.js";
import { languageOf } from "../../dist/toolchains/kit/syntax.js";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { lines: { type: "string", default: "100000" }, rounds: { type: "string", default: "5" } },
});
const lines = Number(values.lines);
const moduleOf = (code) => `data:text/javascript,${encodeURIComponent(code)}`;
const PARSE = { name: "parse", perFile: true, module: moduleOf("export const each = (f, _, t) => void t.parse(f);") };
const git = (cwd, ...args) =>
  execFileSync("git", ["-c", "user.name=Bench", "-c", "user.email=bench@example.com", ...args], {
    cwd,
    encoding: "utf8",
  });

// Sorted by a hash of the path, so that any first part of the list is a fair sample.
const scatter = (path) => [...path].reduce((hash, letter) => (hash * 131 + letter.charCodeAt(0)) % 1000003, 0);
const sources = (positionals.length > 0 ? positionals : [fileURLToPath(new URL("../..", import.meta.url))])
  .flatMap((folder) =>
    git(folder, "ls-files", "-z")
      .split("\0")
      .filter(languageOf)
      .map((path) => ({ path, text: readFileSync(join(folder, path), "utf8") })),
  )
  .sort((a, b) => scatter(a.path) - scatter(b.path));

const cwd = mkdtempSync(join(tmpdir(), "forge-bench-"));
git(cwd, "init", "-q");
git(cwd, "commit", "-q", "--allow-empty", "-m", "base");
let [written, next] = [0, 0];
for (const [tag, size] of [
  ["small", lines / 10],
  ["large", lines],
]) {
  for (; written < size; next++) {
    const { path, text } = sources[next % sources.length];
    const file = join(cwd, `copy${Math.floor(next / sources.length)}`, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
    written += text.split("\n").length;
  }
  git(cwd, "add", "-A");
  git(cwd, "commit", "-q", "-m", tag);
}

async function open(threads) {
  process.env.FORGE_THREADS = threads;
  return openHost((await readProject({ cwd, builtins, configRoot: null })).loaded);
}
const [one, two] = [await open(1), await open(2)];
const checks = one.checks.filter((check) => plugins.some(({ name }) => name === check.name));
const [small, large] = await Promise.all(["HEAD~1", "HEAD"].map((head) => readChange(one.repository, "HEAD~2", head)));
const sizeOf = ({ files }) => files.reduce((sum, { churn }) => sum + churn, 0);
const runs = {
  "parse, 1 thread": [one, [PARSE], large],
  "checks, 1 thread": [one, checks, large],
  "parse, 2 threads": [two, [PARSE], large],
  "checks, 2 threads": [two, checks, large],
  "checks, a tenth": [one, checks, small],
};

// The first round starts the threads, and is not counted. The best of the others is.
const best = {};
for (let round = 0; round <= Number(values.rounds); round++)
  for (const [name, [host, chosen, change]] of Object.entries(runs)) {
    const [started, used] = [performance.now(), process.cpuUsage()];
    const { findings } = await runStaticChecks(host, chosen, change, new AbortController().signal);
    const crash = findings.find(({ code }) => code === "check_crashed");
    if (crash) throw new Error(crash.message);
    const { user, system } = process.cpuUsage(used);
    const { wall = Infinity, cpu = Infinity } = best[name] ?? {};
    if (round > 0)
      best[name] = {
        wall: Math.min(wall, Math.round(performance.now() - started)),
        cpu: Math.min(cpu, Math.round((user + system) / 1000)),
      };
  }

console.log(`${sizeOf(large)} lines in ${large.files.length} files, and ${sizeOf(small)} lines; milliseconds:`);
console.table(best);
const tell = (what, a, b, scale = 1) =>
  console.log(
    `${what}: ${["wall", "cpu"].map((clock) => `${((scale * best[a][clock]) / best[b][clock]).toFixed(2)} ${clock}`).join(", ")}`,
  );
tell("checks against parsing (at most 2)", "checks, 1 thread", "parse, 1 thread");
tell("the same with two threads", "checks, 2 threads", "parse, 2 threads");
tell("two threads' speed against one's (at least 1.6 wall)", "checks, 1 thread", "checks, 2 threads");
tell(
  "cost of ten times the input (at most 12)",
  "checks, 1 thread",
  "checks, a tenth",
  (10 * sizeOf(small)) / sizeOf(large),
);
await Promise.all([one.close(), two.close()]);
rmSync(cwd, { recursive: true });
