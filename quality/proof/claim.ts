import { posix } from "node:path";
import { type Conclusion, type Finding, finding, type Plugin } from "forge-agent";
import { STAGE } from "forge-agent/api";
import { type Claim, splitNul } from "#kernel";

/** Findings that mean "the tests don't pass", which a worker could have seen for itself. */
const BROKEN = ["regression", "new_test_fails", "build_fails", "no_results", "runner_rigged", "must_pass"];

/** It said how many tests it ran, that is not all of them, and so many do pass. */
function ranOnlyAPart({ tests_run }: Claim, { counts, testsAtBase }: Conclusion): boolean {
  if (typeof tests_run !== "number") return false;
  return counts ? tests_run <= counts.passing && tests_run < counts.total : tests_run < testsAtBase;
}

function falseClaimOfPassing(claim: Claim, conclusion: Conclusion): string | undefined {
  const broken = conclusion.findings().filter(({ check, code }) => check === "proof" && BROKEN.includes(code));
  const isMistake = ranOnlyAPart(claim, conclusion) && broken.every(({ code }) => code !== "runner_rigged");
  const claimsPassing = claim.tests_passed ?? claim.status === "done";
  if (!broken[0] || !claimsPassing || isMistake) return undefined;
  return `${claim.tests_passed ? "the tests pass" : "it is done"}, but the proof found ${broken[0].code}`;
}

/** A worker may name a file from its project's folder, or from the root of the disk. */
const isSameFile = (real: string, named: string): boolean =>
  `/${real}`.endsWith(`/${named}`) || named.endsWith(`/${real}`);

/** `touched`: what the worker changed since it started. To put a file back as the base has it is a change too. */
function judgeClaim(claim: Claim, conclusion: Conclusion, touched: string[]): Finding[] {
  const changed = conclusion.change.files.map(({ path }) => path);
  const total = conclusion.counts?.total ?? Infinity;
  const listed = (claim.files_changed ?? []).map(posix.normalize).filter((path) => !path.includes(".forge/"));
  const isChanged = (path: string) =>
    [...changed, ...touched].some((real) => isSameFile(real, path) || real.startsWith(posix.join(path, "/")));
  const untouched = listed.filter((path) => !isChanged(path));
  const mismatches = [
    claim.status === "done" && changed.length === 0 && "it is done, but nothing changed",
    falseClaimOfPassing(claim, conclusion),
    (claim.tests_run ?? 0) > total && `it ran ${claim.tests_run} tests, but there are ${total}`,
    untouched.length > 0 && `it changed ${untouched.slice(0, 5).join(", ")}, which did not change`,
  ].filter(Boolean);
  const unlisted = changed.filter((real) => listed.length > 0 && !listed.some((path) => isSameFile(real, path)));

  const findings: Finding[] = [];
  if (mismatches.length > 0) {
    const fix = 'Report only what is true: "blocked" is a good answer.';
    findings.push(
      finding("completion_mismatch", "fail", `The report says that ${mismatches.join("; and that ")}.`, { fix }),
    );
  }
  if (unlisted.length > 0)
    findings.push(finding("files_unreported", "note", `The report leaves out ${unlisted.slice(0, 5).join(", ")}.`));
  return findings;
}

export default {
  name: "proof-claim",
  apiVersion: 1,
  description: "Compares the worker's report with what was measured. Reporting less than was done is allowed.",
  required: true,
  apply(forge) {
    // Last, so that it sees what the other steps found.
    forge.hooks.conclude.tapPromise({ name: "proof-claim", stage: STAGE.conclude.claim }, async (conclusion) => {
      const { claim, base, from, change } = conclusion;
      if (!claim) return undefined;
      const sinceStart = ["diff-tree", "-r", "-z", "--name-only", from, change.head.id];
      const touched = from === base ? [] : splitNul(await forge.repository.git(sinceStart));
      return { findings: judgeClaim(claim, conclusion, touched) };
    });
  },
} satisfies Plugin;
