import type { Receipt } from "forge-agent";
import type { Verdict } from "#kernel";
import { receiptMarkdown } from "#shared";
import { type Call, choiceOption } from "../call.js";
import { receiptSarif } from "./sarif.js";
import { formatReceipt } from "./text.js";

export const EXIT_CODES: Record<Verdict, number> = { pass: 0, fail: 1, review: 3, unknown: 4 };

const FORMATS = {
  text: formatReceipt,
  json: JSON.stringify,
  markdown: receiptMarkdown,
  sarif: (receipt: Receipt) => JSON.stringify(receiptSarif(receipt)),
};

/** Validates `--format` before the proof runs. The returned function prints a receipt and returns the exit code. */
export function createReporter(call: Call): (receipt: Receipt) => number {
  const format = choiceOption(call, "format", Object.keys(FORMATS) as (keyof typeof FORMATS)[]) ?? "text";
  return (receipt) => {
    call.printStyled(format === "sarif" ? receiptSarif(receipt) : receipt, FORMATS[format](receipt));
    return EXIT_CODES[receipt.verdict];
  };
}
