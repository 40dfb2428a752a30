import { stripVTControlCharacters } from "node:util";

/** Text from agents and repositories can't move the cursor, ring, recolour or reorder anything. */
export const asText = (text: string): string =>
  stripVTControlCharacters(text.replaceAll("\r\n", "\n")).replace(
    /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu,
    "\ufffd",
  );

export const asLine = (text: string): string =>
  asText(text)
    .replace(/\s*\n\s*/g, " ")
    .trim();
