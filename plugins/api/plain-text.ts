import { stripVTControlCharacters } from "node:util";
import { listSome } from "#kernel";

/** Control characters but for line feed and tab, and the marks that reorder text. */
const CONTROL_CHARACTERS = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu;

/** Makes untrusted text safe for a terminal, by removing escape sequences and replacing control characters. */
export const sanitizeText = (text: string): string =>
  stripVTControlCharacters(text.replaceAll("\r\n", "\n")).replace(CONTROL_CHARACTERS, "\ufffd");

/** Like `sanitizeText`, and joins the lines into one. */
export const sanitizeLine = (text: string): string =>
  sanitizeText(text)
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean)
    .join(" ");

/**
 * What draws as nothing, as a space or as a line break, except the plain space, tab and line feed. Unicode classes
 * U+2800, U+FFFC and U+1D159 as symbols, but they are blank too.
 */
const INVISIBLE_CHARACTERS = /(?![ \t\n])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800\ufffc\u{1d159}]/gu;

const spellOut = (character: string): string =>
  `<U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}>`;

/** Shows each invisible character as its code point. Use it for text that a person approves: nothing is dropped. */
export const showInvisibleCharacters = (text: string): string => text.replace(INVISIBLE_CHARACTERS, spellOut);

/** Cuts a text to at most `most` characters, including the ellipsis. It never splits a surrogate pair. */
export const shorten = (text: string, most: number): string =>
  text.length > most ? `${text.slice(0, most - 1).replace(/\p{Cs}$/u, "")}…` : text;

/** Formats a count with its noun: "1 epic", "2 epics". */
export const counted = (count: number, noun: string, plural = `${noun}s`): string =>
  `${count} ${count === 1 ? noun : plural}`;

/** Formats up to `most` names as a list: "a, b and 3 more". */
export const someOf = (names: readonly string[], most = 8): string => listSome(names, most);
