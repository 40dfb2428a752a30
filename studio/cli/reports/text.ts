import type { Finding, Receipt, Verdict } from "forge-agent";
import { countsOf, excerptOf, factsOf, placeOf } from "forge-agent/kit";
import { asLine, asText, indent, paint, type Style } from "../terminal.js";

export const EXIT_CODES: Record<Verdict, number> = { pass: 0, fail: 1, review: 3, unknown: 4 };

const STYLES: Record<Verdict | "note", Style> = {
  pass: "green",
  fail: "red",
  review: "yellow",
  unknown: "magenta",
  note: "dim",
};

export function findingText(finding: Finding): string {
  const { severity, code, message, evidence } = finding;
  const heading =
    `${paint(STYLES[severity], severity)} ${paint("bold", asLine(code))}  ${asLine(placeOf(finding))}`.trimEnd();
  const shown = evidence?.trim() ? [paint("dim", indent(asText(excerptOf(evidence)), "  | "))] : [];
  return [heading, indent(asText(message), "  "), ...shown].join("\n");
}

export function receiptText(receipt: Receipt): string {
  const verdict = `${paint("bold", paint(STYLES[receipt.verdict], receipt.verdict.toUpperCase()))}  ${countsOf(receipt)}`;
  const facts = factsOf(receipt).map(([label, text]) => paint("dim", `${label}: ${asLine(text)}`));
  return [verdict, ...receipt.findings.map(findingText), facts.join("\n")].filter(Boolean).join("\n\n");
}
