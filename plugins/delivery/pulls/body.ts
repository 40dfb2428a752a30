import { type Receipt, type Repository, readTree } from "forge-agent";
import { EPIC_TRAILER } from "#kernel";
import { markdownParagraphs, receiptMarkdown, shorten } from "#shared";

const START = "<!-- forge:receipt -->";
const END = "<!-- /forge:receipt -->";
/** Release 0.1.0 wrote the receipt with no markers. */
const RECEIPT = new RegExp(`${START}[^]*${END}|^## Forge: [^]*(?=\\n\\n${EPIC_TRAILER}: )`);
/** A heading with only comments before it. It captures the section that follows. */
const OPENING_HEADING = /^(?:<!--(?:(?!-->).)*-->\s*)*#+ [^\n]*(?=(.*?)(?:\n#+ |$))/s;
/** GitHub allows 65,536 characters in all. */
const BODY_LIMIT = 64_000;
const TEMPLATE_LIMIT = 15_000;
const SUMMARY_LIMIT = 4000;

export async function readTemplate(repository: Repository, base: string, paths: string[]): Promise<string> {
  const tree = await readTree(repository, base);
  const path = paths.flatMap((wanted) => tree.paths.filter((one) => one.toLowerCase() === wanted))[0];
  return shorten(((path && (await tree.read(path))) ?? "").replaceAll("\r\n", "\n").trim(), TEMPLATE_LIMIT);
}

/** The summary goes under the template's opening heading, unless that is a checklist's. No box is ticked. */
function fillTemplate(template: string, summary: string): string {
  const [opening = "", section = ""] = template.match(OPENING_HEADING) ?? [];
  const at = /^\s*[-*] \[[ x]\]/im.test(section) ? 0 : opening.length;
  return paragraphs(template.slice(0, at), summary, template.slice(at).trim());
}

const paragraphs = (...texts: string[]): string => texts.filter(Boolean).join("\n\n");

/** Returns the body of a new pull request, with an empty place for its receipt. */
export function draftBody(draft: { epic: string; summary: string; template: string; issue?: number }): string {
  const summary = markdownParagraphs(shorten(draft.summary, SUMMARY_LIMIT));
  const closes = draft.issue ? `Closes #${draft.issue}` : "";
  return paragraphs(fillTemplate(draft.template, summary), closes, START + END, `${EPIC_TRAILER}: ${draft.epic}`);
}

/** Puts a receipt in a body, in place of the last one. Whatever people wrote around it stays. */
export function withReceipt(body: string, receipt: Receipt): string {
  const room = Math.max(BODY_LIMIT - body.replace(RECEIPT, "").length, 100);
  const block = paragraphs(START, shorten(receiptMarkdown(receipt), room), END);
  return RECEIPT.test(body) ? body.replace(RECEIPT, () => block) : paragraphs(body, block);
}
