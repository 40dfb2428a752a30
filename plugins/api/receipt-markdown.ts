import type { Finding, Receipt } from "forge-agent";
import { asLine, asText } from "./plain-text.js";
import { countsOf, excerptOf, factsOf, placeOf } from "./receipt-facts.js";

/** No tag, link, mention or table can come of it. */
const escaped = (text: string): string =>
  asLine(text)
    .replace(/[\\`*_[\]<>&|~#!]/g, "\\$&")
    .replace(/@|:(?=\/\/)/g, "$&\u200b");

function fenced(text: string): string {
  const fence = "`".repeat(Math.max(2, ...(text.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  return `${fence}text\n${text}\n${fence}`;
}

function findingMarkdown(finding: Finding): string {
  const heading = `**${finding.severity}** · ${escaped(finding.code)}${finding.file ? ` · ${escaped(placeOf(finding))}` : ""}`;
  return [
    `${heading}  \n${escaped(finding.message)}`,
    ...(finding.evidence?.trim() ? [fenced(asText(excerptOf(finding.evidence)))] : []),
  ].join("\n\n");
}

export function receiptMarkdown(receipt: Receipt): string {
  const facts = factsOf(receipt).map(([label, text]) => `- ${label}: ${escaped(text)}`);
  const proven = `Tree \`${receipt.tree.slice(0, 10)}\` on \`${receipt.base.slice(0, 10)}\`: ${countsOf(receipt)}.`;
  return [`## Forge: ${receipt.verdict}`, proven, ...receipt.findings.map(findingMarkdown), facts.join("\n")]
    .filter(Boolean)
    .join("\n\n");
}
