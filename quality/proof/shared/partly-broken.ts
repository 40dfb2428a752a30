import { type Finding, finding, type TestResult } from "forge-agent";
import { describeFailures } from "#shared";

/** Returns a note on the tests that fail with and without the change, if there are any. */
export function noteOldFailures(preexisting: readonly TestResult[]): Finding[] {
  if (preexisting.length === 0) return [];
  const { count, errors } = describeFailures(preexisting);
  const summary = `Failing with and without this change: ${count}. They can't catch a regression. If they pass for you, Forge's set-up is at fault: run \`forge setup\`.`;
  return [finding("partly_broken", "note", summary, { evidence: errors, fix: "This is not yours to fix." })];
}
