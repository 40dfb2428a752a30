import { codeFence } from "./findings.js";
import { sanitizeLine, sanitizeText } from "./plain-text.js";

/**
 * What GitHub or GitLab acts on: mentions, references, links, quick actions and hidden comments. They find some of these
 * in the raw text and others in the rendered page, so neither a backslash nor a code block is enough.
 */
const ACTIVE_IN_MARKDOWN = /(?<![\p{L}\p{N}])@|[#!]\d|\bG[HL]-\d|:\/\/|\[\w+:\S*\d\]|(?<=^\s*)\/\w|<!--/gimu;
/** What they act on in a commit message: closing an issue, and skipping CI. A squash may copy a pull request's body. */
const ACTIVE_IN_COMMIT =
  /\b(?:clos|fix|resolv|implement)\w*:?\s+(?:issues?\s+)?\S*(?:#|G[HL]-|\/issues\/|\/work_items\/)\d+|\[(?:(?:skip|no)[ _-](?:ci|actions)|(?:ci|actions)[ _-]skip)\]/gi;

/** A zero-width space keeps a host from recognizing the text, which still reads the same. */
const breakUp = (text: string): string => `${text.charAt(0)}\u200b${text.slice(1)}`;

/** Keeps a commit message from closing issues or skipping CI, unless `allowed` does the same. */
export function disarmCommit(text: string, allowed = ""): string {
  const numberOrWords = (found: string) => found.match(/\d+$/)?.[0] ?? found.toLowerCase();
  const permitted = (allowed.match(ACTIVE_IN_COMMIT) ?? []).map(numberOrWords);
  return text.replace(ACTIVE_IN_COMMIT, (found) => (permitted.includes(numberOrWords(found)) ? found : breakUp(found)));
}

const disarm = (text: string): string => disarmCommit(text).replace(ACTIVE_IN_MARKDOWN, breakUp);

/** Makes untrusted text one line of Markdown that shows as written, and that no git host acts on. */
export const markdownLine = (text: string): string => disarm(sanitizeLine(text)).replace(/[\\`*_[\]<>&|~#!$]/g, "\\$&");

/** Like `markdownLine`, and keeps the paragraphs apart. */
export const markdownParagraphs = (text: string): string =>
  text
    .split(/\n\s*\n/)
    .map(markdownLine)
    .filter(Boolean)
    .join("\n\n");

/** Like `markdownLine`, as a code block. */
export const markdownCode = (text: string): string => codeFence(disarm(sanitizeText(text)), "text");
