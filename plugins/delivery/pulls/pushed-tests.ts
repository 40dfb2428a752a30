import { type Conclusion, type Finding, type Forge, finding } from "forge-agent";
import { readChange } from "#kernel";
import type { Round } from "../follow/record.js";

const FIX =
  "Put the test back as it was pushed, and fix the code. A new test goes in a new file. If the old one is wrong, say so.";

/**
 * Finds the tests that a revision skips or removes and, while a check fails, those that it changes. The rest of the
 * proof compares with the target, which doesn't have the pull request's own tests, so this compares with what was pushed.
 */
export async function checkPushedTests(
  forge: Forge,
  round: Round,
  { base, head, change }: Conclusion,
  signal: AbortSignal,
): Promise<Finding[]> {
  const { repository } = forge;
  const { tree, conflicts } = await repository.combine(round.base, round.head, base);
  if (tree === change.head.id) return [];
  const combined =
    base === round.base ? round.head : await repository.commit(tree, [base], "The pull request, as it was pushed");
  const isStrict = round.kind === "checks" || round.hasFailedCheck;

  if (isStrict) {
    // Any edit counts, since one added line can skip a test in CI alone, which no run here would show.
    const revision = await readChange(repository, combined, change.head.id);
    const edited = revision.files
      .filter(({ path }) => forge.roleOf(path) === "test" && revision.base.has(path))
      .map(({ path: file }) =>
        finding("test_changed", "review", `A check fails in CI, and the revision changes ${file}.`, { file, fix: FIX }),
      );
    if (edited.length > 0) return edited;
  }

  // A test can also be left out from elsewhere, such as the runner's settings. Files with conflict markers can't be run.
  const pushed = conflicts.length > 0 ? round.head : combined;
  const targetsOwn = conflicts.length > 0 ? await listChangedOnlyByTarget(forge, round, base) : [];
  const codes = isStrict ? ["test_lost", "test_changed"] : ["test_lost"];
  const { findings } = await forge.prove({ base: pushed, head, tree: change.head.id, whole: false, signal });
  return findings
    .filter(
      ({ code, severity, file = "" }) => severity === "unknown" || (codes.includes(code) && !targetsOwn.includes(file)),
    )
    .map((one) => ({ ...one, waivable: undefined }));
}

/** What became of the tests in these files is the target's doing, or is judged against the target. */
async function listChangedOnlyByTarget({ repository }: Forge, round: Round, tip: string): Promise<string[]> {
  const listChanged = async (commit: string) =>
    (await readChange(repository, round.base, commit)).files.map(({ path }) => path);
  const own = await listChanged(round.head);
  return (await listChanged(tip)).filter((path) => !own.includes(path));
}
