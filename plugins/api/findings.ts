import { clip, type Finding } from "forge-agent";

const EVIDENCE_LIMIT = 2500;
/** One broken import fails a thousand tests, and the first few are enough to show why. */
const FINDINGS_WITH_EVIDENCE = 8;
const FINDINGS_LISTED = 30;

/** Wraps text in a Markdown code fence that nothing inside the text can close. */
export function codeFence(text: string, language = ""): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`;
}

/** Formats findings as a Markdown list for a prompt. Blocking ones come first, and a long list is cut short. */
export function formatFindings(findings: readonly Finding[]): string {
  const blockingFirst = findings.toSorted((a, b) => Number(a.severity === "note") - Number(b.severity === "note"));
  const items = blockingFirst
    .slice(0, FINDINGS_LISTED)
    .map((finding, index) => formatFinding(finding, index < FINDINGS_WITH_EVIDENCE));
  const omitted = findings.length - items.length;
  if (omitted > 0) items.push(`- and ${omitted} more, which the tests will show you`);
  return items.join("\n");
}

function formatFinding({ code, severity, message, fix, file, line, evidence }: Finding, withEvidence: boolean): string {
  const location = file ? ` at ${file}${line ? `:${line}` : ""}` : "";
  const item = `- ${code} (${severity})${location}: ${message}${fix ? ` ${fix}` : ""}`;
  return withEvidence && evidence ? `${item}\n${codeFence(clip(evidence, EVIDENCE_LIMIT))}` : item;
}
