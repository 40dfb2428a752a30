import { clip } from "forge-agent";

/** Rough, and on the low side for prose: code has short tokens. */
export const CHARACTERS_A_TOKEN = 3.5;
/** A section cut to less says nothing. */
const SHORTEST_SECTION = 400;

export const estimateTokens = (content: unknown): number =>
  Math.ceil(JSON.stringify(content).length / CHARACTERS_A_TOKEN);

/** Half a surrogate pair, as a cut may leave, makes a provider refuse the whole request. */
export const wellFormed = (text: string): string => Buffer.from(text).toString();

/** Cuts the middle out of a prompt's longest sections, until it has about this many tokens. Short ones stay whole. */
export function shortened(prompt: string, tokens: number): string {
  const sections = prompt.split(/(?=\n## )/);
  let [room, left] = [tokens * CHARACTERS_A_TOKEN, sections.length];
  for (const length of sections.map((section) => section.length).sort((a, b) => a - b)) {
    if (length > room / left) {
      const limit = Math.max(SHORTEST_SECTION, Math.floor(room / left));
      return wellFormed(sections.map((section) => clip(section, limit)).join(""));
    }
    [room, left] = [room - length, left - 1];
  }
  return prompt;
}
