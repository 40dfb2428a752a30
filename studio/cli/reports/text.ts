import type { Finding, Receipt, Verdict } from "forge-agent";
import { countsOf, excerptOf, factsOf, placeOf } from "forge-agent/kit";
import { asLine, asText, indent, paint, type Style } from "../terminal.js";

const STYLES: Record<Verdict | "note", Style> = {
  pass: "green",
  fail: "red",
  review: "yellow",
  unknown: "magenta",
  note: "dim",
};

function findingText(finding: Finding): string {
  const { severity, code, message, evidence } = finding;
  const heading =
    `${paint(STYLES[severity], severity)} ${paint("bold", asLine(code))}  ${asLine(placeOf(finding))}`.trimEnd();
  const shown = evidence?.trim() ? [paint("dim", indent(asText(excerptOf(evidence)), "  | "))] : [];
  return [heading, indent(asText(message), "  "), ...shown].join("\n");
}

export function receiptText(receipt: Receipt): string {
  const verdict = `${paint("bold", paint(STYLES[receipt.verdict], receipt.verdict.toUpperCase()))}  ${countsOf(receipt)}`;
  const compared = `${receipt.head?.slice(0, 10) ?? "the working tree"} against ${receipt.base.slice(0, 10)}`;
  const facts = [["Compared", compared] as const, ...factsOf(receipt)].map(([label, text]) =>
    paint("dim", `${label}: ${asLine(text)}`),
  );
  return [verdict, ...receipt.findings.map(findingText), facts.join("\n")].filter(Boolean).join("\n\n");
}
