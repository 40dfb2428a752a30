import { type Conclusion, type Finding, type Forge, finding, readChange } from "forge-agent";
import type { Round } from "../follow/record.js";

const FIX =
  "Put the test back as it was pushed, and fix the code. A new test goes in a new file. If the old one is wrong, say so.";

/**
 * Finds the tests that a fix for a failed check skips, changes or removes. The rest of the proof compares with the
 * target, which doesn't have the pull request's own tests, so this compares with the commit that the check failed on.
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
  const isMoved = base !== round.base && conflicts.length === 0;
  const pushed = isMoved ? await repository.commit(tree, [base], "The pull request, as it was pushed") : round.head;

  // Any edit counts, since one added line can skip a test in CI alone, which no run here would show.
  const revision = await readChange(repository, pushed, change.head.id);
  const edited = revision.files
    .filter(({ path }) => forge.roleOf(path) === "test" && revision.base.has(path))
    .map(({ path: file }) =>
      finding("test_changed", "review", `The fix for a failed check changes ${file}.`, { file, fix: FIX }),
    );
  if (edited.length > 0) return edited;

  // A test can also be left out from elsewhere, such as the runner's settings.
  const { findings } = await forge.prove({ base: pushed, head, tree: change.head.id, whole: false, signal });
  return findings
    .filter(({ code, severity }) => code === "test_changed" || code === "test_lost" || severity === "unknown")
    .map((one) => ({ ...one, waivable: undefined }));
}
