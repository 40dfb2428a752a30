import { type Finding, Repository } from "forge-agent";
import type { Verdict } from "#kernel";
import { formatLocation } from "#shared";
import { withConfigAt } from "../base-config.js";
import { type Call, configOverrides, countOption, textOption } from "../call.js";
import { findOrClone } from "../clone.js";
import { requireSandbox } from "../sandbox.js";
import { sanitizeLine, table } from "../terminal.js";

interface Measured {
  commit: string;
  subject: string;
  verdict: Verdict;
  findings: Finding[];
  verify_seconds: number;
  plain_seconds: number;
}

async function timed<T>(work: () => Promise<T>): Promise<[T, number]> {
  const started = performance.now();
  return [await work(), Math.round(performance.now() - started) / 1000];
}

/** Verifies the oldest commit first, so that each passing run is cached as the next commit's baseline. */
export async function run(given: Call): Promise<void> {
  const { folder } = await findOrClone(given.args[0] ?? ".", given.cwd);
  const call = { ...given, cwd: folder };
  const repository = await Repository.open(folder);
  const commits: Measured[] = [];
  for (const { commit, base, subject } of await listCommits(repository, countOption(call, "n") ?? 20)) {
    if (!base || (await repository.read.resolveTree(base)) === (await repository.read.resolveTree(commit))) continue;
    const measured = { commit, subject, ...(await measure(call, repository, base, commit)) };
    commits.push(measured);
    call.write(formatCommit(measured));
  }
  printSummary(call, commits);
}

async function listCommits(repository: Repository, count: number) {
  const tip = await repository.resolve("HEAD");
  const flags = ["--first-parent", "--reverse", "--no-show-signature", `-n${count}`, "--format=%H%x00%P%x00%s"];
  const log = await repository.git(["log", ...flags, tip]);
  return log.split("\n").map((line) => {
    const [commit = "", parents = "", subject = ""] = line.split("\0");
    return { commit, base: parents.split(" ")[0], subject };
  });
}

/** Times a proof of `commit`, and then a plain set-up, build and test run of it. */
function measure(call: Call, repository: Repository, base: string, commit: string) {
  const { cwd, signal } = call;
  const options = { cwd, configFile: textOption(call, "config"), overrides: configOverrides(call) };
  return withConfigAt(call, repository, base, options, async ({ forge, close }) => {
    await requireSandbox(forge);
    const [receipt, verify_seconds] = await timed(() => forge.prove({ base, head: commit, signal }));
    const [, plain_seconds] = await timed(() =>
      forge.runTests({ commit, signal }).catch(() => signal.throwIfAborted()),
    );
    await close();
    const findings = receipt.findings.filter(({ severity }) => severity !== "note");
    return { verdict: receipt.verdict, findings, verify_seconds, plain_seconds };
  });
}

function formatCommit({ commit, verdict, subject, findings }: Measured): string {
  const reasons = findings
    .slice(0, 3)
    .map((finding) => `\n    ${sanitizeLine(`${finding.code} ${formatLocation(finding)}: ${finding.message}`)}`);
  return `${commit.slice(0, 10)}  ${verdict.padEnd(7)}  ${sanitizeLine(subject)}${reasons.join("")}\n`;
}

const countEach = (keys: string[]) =>
  Object.fromEntries([...new Set(keys)].map((key) => [key, keys.filter((other) => other === key).length]));

function printSummary(call: Call, commits: Measured[]): void {
  const verdicts = countEach(commits.map(({ verdict }) => verdict));
  const findings = countEach(commits.flatMap((one) => [...new Set(one.findings.map(({ code }) => code))]));
  const ratios = commits.map((one) => one.verify_seconds / one.plain_seconds).sort((a, b) => a - b);
  const median_ratio = Number(ratios[Math.floor(ratios.length / 2)]?.toFixed(2) ?? Number.NaN);
  const rows = [...Object.entries(verdicts), ...Object.entries(findings)].map(([name, count]) => [name, `${count}`]);
  const cost =
    commits.length > 0
      ? `Verifying took ${median_ratio} times a plain test run (median).`
      : "No commit has a parent to be verified against.";
  call.print(
    { commits, verdicts, findings, median_ratio },
    `\n${table([["VERDICT OR FINDING", "COMMITS"], ...rows])}\n\n${cost}`,
  );
}
