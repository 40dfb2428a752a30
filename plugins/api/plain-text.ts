import { stripVTControlCharacters } from "node:util";

/** Control characters but for line feed and tab, and the marks that reorder text. */
const UNSEEN = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu;

/** Text from agents and repositories can't move the cursor, ring, recolour or reorder anything. */
export const asText = (text: string): string =>
  stripVTControlCharacters(text.replaceAll("\r\n", "\n")).replace(UNSEEN, "\ufffd");

export const asLine = (text: string): string =>
  asText(text)
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean)
    .join(" ");

/** For text that a person approves: `asText` drops an escape sequence whole, and with it any code that stands inside. */
export const spelledOut = (text: string): string =>
  text
    .replaceAll("\r\n", "\n")
    .replace(UNSEEN, (mark) => `<U+${mark.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}>`);

/** The start of a text, at most `most` long with its ellipsis. It cuts no surrogate pair in half. */
export const shorten = (text: string, most: number): string =>
  text.length > most ? `${text.slice(0, most - 1).replace(/\p{Cs}$/u, "")}…` : text;

/** "1 epic", "2 epics". */
export const counted = (count: number, noun: string, plural = `${noun}s`): string =>
  `${count} ${count === 1 ? noun : plural}`;

/** "a, b and 3 more". */
export const someOf = (names: readonly string[], most = 8): string =>
  names.length > most ? `${names.slice(0, most).join(", ")} and ${names.length - most} more` : names.join(", ");
