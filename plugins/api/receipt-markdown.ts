import type { Finding, Receipt } from "forge-agent";
import { sanitizeLine, sanitizeText } from "./plain-text.js";
import { excerptEvidence, formatLocation, formatTestCounts, listReceiptFacts, orderFindings } from "./receipt-facts.js";

/** No tag, link, mention or table can come of it. */
const escaped = (text: string): string =>
  sanitizeLine(text)
    .replace(/[\\`*_[\]<>&|~#!]/g, "\\$&")
    .replace(/@|:(?=\/\/)/g, "$&\u200b");

function fenced(text: string): string {
  const fence = "`".repeat(Math.max(2, ...(text.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  return `${fence}text\n${text}\n${fence}`;
}

function findingMarkdown(finding: Finding): string {
  const heading = `**${finding.severity}** · ${escaped(finding.code)}${finding.file ? ` · ${escaped(formatLocation(finding))}` : ""}`;
  return [
    `${heading}  \n${escaped(finding.message)}`,
    ...(finding.evidence?.trim() ? [fenced(sanitizeText(excerptEvidence(finding.evidence)))] : []),
  ].join("\n\n");
}

/** Formats a receipt as Markdown, for a pull request or a CI summary. */
export function receiptMarkdown(receipt: Receipt): string {
  const facts = listReceiptFacts(receipt).map(([label, text]) => `- ${label}: ${escaped(text)}`);
  const proven = `Tree \`${receipt.tree.slice(0, 10)}\` on \`${receipt.base.slice(0, 10)}\`: ${formatTestCounts(receipt)}.`;
  return [`## Forge: ${receipt.verdict}`, proven, ...orderFindings(receipt).map(findingMarkdown), facts.join("\n")]
    .filter(Boolean)
    .join("\n\n");
}
