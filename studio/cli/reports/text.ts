import type { Finding, Receipt } from "forge-agent";
import type { Verdict } from "#kernel";
import { unwaived } from "#kernel";
import { excerptEvidence, formatLocation, formatTestCounts, listReceiptFacts, orderFindings } from "#shared";
import { colorize, indent, type Style, sanitizeLine, sanitizeText } from "../terminal.js";

const STYLES: Record<Verdict | "note" | "waived", Style> = {
  pass: "green",
  fail: "red",
  review: "yellow",
  unknown: "magenta",
  note: "dim",
  waived: "dim",
};

function formatFinding(finding: Finding, waivers: readonly Finding[]): string {
  const { code, message, evidence } = finding;
  const isWaived = finding.severity === "review" && unwaived([finding], waivers).length === 0;
  const severity = isWaived ? "waived" : finding.severity;
  const heading =
    `${colorize(STYLES[severity], severity)} ${colorize("bold", sanitizeLine(code))}  ${sanitizeLine(formatLocation(finding))}`.trimEnd();
  const shown = evidence?.trim() ? [colorize("dim", indent(sanitizeText(excerptEvidence(evidence)), "  | "))] : [];
  return [heading, indent(sanitizeText(message), "  "), ...shown].join("\n");
}

export function formatReceipt(receipt: Receipt): string {
  const verdict = `${colorize("bold", colorize(STYLES[receipt.verdict], receipt.verdict.toUpperCase()))}  ${formatTestCounts(receipt)}`;
  const compared = `${receipt.head?.slice(0, 10) ?? "the working tree"} against ${receipt.base.slice(0, 10)}`;
  const facts = [["Compared", compared] as const, ...listReceiptFacts(receipt)].map(([label, text]) =>
    colorize("dim", `${label}: ${sanitizeLine(text)}`),
  );
  return [
    verdict,
    ...orderFindings(receipt).map((finding) => formatFinding(finding, receipt.waivers)),
    facts.join("\n"),
  ]
    .filter(Boolean)
    .join("\n\n");
}
