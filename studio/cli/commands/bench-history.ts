import { type Finding, Repository, type Verdict } from "forge-agent";
import { placeOf } from "forge-agent/kit";
import { withConfigOf } from "../at-base.js";
import { type Call, countOption, overridesOf, textOption } from "../call.js";
import { folderOf } from "../clone.js";
import { requireSandbox } from "../isolation.js";
import { asLine, table } from "../terminal.js";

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

/** Oldest first, so that each head is the next one's stored baseline. The plain run is one set-up, build and test of the head. */
export async function run(given: Call): Promise<void> {
  const { folder } = await folderOf(given.args[0] ?? ".", given.cwd);
  const call = { ...given, cwd: folder };
  const repository = await Repository.open(folder);
  const tip = await repository.resolve("HEAD");
  const log = await repository.git([
    "log",
    "--first-parent",
    "--reverse",
    "--no-show-signature",
    `-n${countOption(call, "n") ?? 20}`,
    "--format=%H%x00%P%x00%s",
    tip,
  ]);
  const commits: Measured[] = [];
  for (const [commit = "", parents = "", subject = ""] of log.split("\n").map((line) => line.split("\0"))) {
    const [base] = parents.split(" ");
    if (!base || (await repository.read.resolveTree(base)) === (await repository.read.resolveTree(commit))) continue;
    const measured = await withConfigOf(
      call,
      repository,
      base,
      { cwd: folder, configFile: textOption(call, "config"), overrides: overridesOf(call) },
      async ({ forge, close }) => {
        await requireSandbox(forge);
        const how = { signal: call.signal };
        const [{ verdict, findings }, verify_seconds] = await timed(() => forge.prove({ base, head: commit, ...how }));
        const [, plain_seconds] = await timed(() =>
          forge.runTests({ commit, ...how }).catch(() => call.signal.throwIfAborted()),
        );
        await close();
        return {
          commit,
          subject,
          verdict,
          findings: findings.filter(({ severity }) => severity !== "note"),
          verify_seconds,
          plain_seconds,
        };
      },
    );
    commits.push(measured);
    const reasons = measured.findings
      .slice(0, 3)
      .map((finding) => `\n    ${asLine(`${finding.code} ${placeOf(finding)}: ${finding.message}`)}`);
    call.write(`${commit.slice(0, 10)}  ${measured.verdict.padEnd(7)}  ${asLine(subject)}${reasons.join("")}\n`);
  }
  const tally = (keys: string[]) =>
    Object.fromEntries([...new Set(keys)].map((key) => [key, keys.filter((other) => other === key).length]));
  const verdicts = tally(commits.map(({ verdict }) => verdict));
  const findings = tally(commits.flatMap((one) => [...new Set(one.findings.map(({ code }) => code))]));
  const ratios = commits.map((one) => one.verify_seconds / one.plain_seconds).sort((a, b) => a - b);
  const median_ratio = Number(ratios[ratios.length >> 1]?.toFixed(2) ?? Number.NaN);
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
