import type { Finding, Receipt } from "forge-agent";
import type { Criterion } from "#kernel";
import { markdownCode, markdownLine } from "./markdown-text.js";
import { excerptEvidence, formatLocation, formatTestCounts, listReceiptFacts, orderFindings } from "./receipt-facts.js";

/** A pull request's body is limited, and more would crowd out what follows them. */
const FINDINGS_SHOWN = 30;
const RESULTS = { passed: "met", failed: "**failed**", not_checked: "not checked" };

function findingMarkdown(finding: Finding): string {
  const location = finding.file ? ` · ${markdownLine(formatLocation(finding))}` : "";
  return [
    `**${finding.severity}** · ${markdownLine(finding.code)}${location}  \n${markdownLine(finding.message)}`,
    ...(finding.evidence?.trim() ? [markdownCode(excerptEvidence(finding.evidence))] : []),
  ].join("\n\n");
}

function criteriaTable(criteria: readonly Criterion[]): string {
  const rows = criteria.map(({ text, result, tests }) => {
    const cells = tests.map(({ id, result, why }) => markdownLine(`${id}: ${result}${why ? ` (${why})` : ""}`));
    return `| ${markdownLine(text)} | ${RESULTS[result]} | ${cells.join("<br>") || "none"} |`;
  });
  return rows.length > 0 ? ["| Criterion | Result | Held-out tests |", "| --- | --- | --- |", ...rows].join("\n") : "";
}

/** Formats a receipt as Markdown, for a pull request or a CI summary. */
export function receiptMarkdown({ criteria = [], ...receipt }: Receipt): string {
  const findings = orderFindings(receipt);
  return [
    `## Forge: ${receipt.verdict}`,
    `Tree \`${receipt.tree.slice(0, 10)}\` on \`${receipt.base.slice(0, 10)}\`: ${formatTestCounts(receipt)}.`,
    criteriaTable(criteria),
    ...findings.slice(0, FINDINGS_SHOWN).map(findingMarkdown),
    findings.length > FINDINGS_SHOWN ? `And ${findings.length - FINDINGS_SHOWN} more findings.` : "",
    listReceiptFacts(receipt)
      .map(([label, text]) => `- ${label}: ${markdownLine(text)}`)
      .join("\n"),
  ]
    .filter(Boolean)
    .join("\n\n");
}
