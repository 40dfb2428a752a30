// Usage: node test/bench/real-suite.mjs CLONE COMMAND [ROUNDS]
// Times `forge verify` of a clone's last commit against the project's own test command. Install its dependencies first.
import { execFileSync, execSync, spawnSync } from "node:child_process";
import { existsSync, utimesSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";

const FORGE = fileURLToPath(new URL("../../dist/studio/cli/bin.js", import.meta.url));
const [cwd, command, rounds = "3"] = process.argv.slice(2);

const changed = execFileSync("git", ["diff", "--name-only", "-z", "HEAD^", "HEAD"], { cwd, encoding: "utf8" })
  .split("\0")
  .slice(0, -1)
  .map((path) => join(cwd, path))
  .filter(existsSync);

function verify() {
  const args = [FORGE, "verify", "--base", "HEAD^", "--head", "HEAD"];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd, encoding: "utf8" });
  if (status !== 0) throw new Error(`The commit isn't proven:\n${stdout}${stderr}`);
}

/** The changed files count as just edited, so that a compiler that goes by file times builds them again. */
function runPlain() {
  for (const path of changed) utimesSync(path, new Date(), new Date());
  execSync(command, { cwd, stdio: "ignore" });
}

function time(work) {
  const started = performance.now();
  work();
  return (performance.now() - started) / 1000;
}

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

// The first run stores the baseline.
verify();
const times = Array.from({ length: Number(rounds) }, () => [time(verify), time(runPlain)]);
const [ours, plain] = [0, 1].map((side) => median(times.map((round) => round[side])));
console.log(`${basename(cwd)}: ${ours.toFixed(1)} s against ${plain.toFixed(1)} s = ${(ours / plain).toFixed(2)}`);
