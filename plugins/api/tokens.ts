import { clip } from "forge-agent";

/** The average length of a token, as Forge estimates it. It is low for prose, because code has short tokens. */
export const CHARACTERS_PER_TOKEN = 3.5;
/** A shorter section would be useless. */
const MIN_SECTION_LENGTH = 400;

/** Estimates the tokens in a text, or in any data that can be sent as JSON. */
export const estimateTokens = (content: unknown): number =>
  Math.ceil(JSON.stringify(content).length / CHARACTERS_PER_TOKEN);

/** Replaces lone surrogates, which cutting a text can leave. Providers reject a request that contains one. */
export const toWellFormed = (text: string): string => Buffer.from(text).toString();

/** Cuts the middle out of a prompt's longest sections, until it has about this many tokens. Short sections stay whole. */
export function shortenPrompt(prompt: string, tokens: number): string {
  const sections = prompt.split(/(?=\n## )/);
  const lengths = sections.map((section) => section.length).sort((a, b) => a - b);
  let available = tokens * CHARACTERS_PER_TOKEN;
  for (const [index, length] of lengths.entries()) {
    const equalShare = available / (lengths.length - index);
    if (length > equalShare) {
      const limit = Math.max(MIN_SECTION_LENGTH, Math.floor(equalShare));
      return toWellFormed(sections.map((section) => clip(section, limit)).join(""));
    }
    available -= length;
  }
  return prompt;
}
