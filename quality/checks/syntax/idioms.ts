import type { Idioms } from "#syntax";
import { ALL_RULES } from "./grammar.js";
import { anyOf } from "./patterns.js";

const NEVER = /(?!)/;

/** Matches an idiom in any language, or the `shared` spelling, whose flags it takes. */
export const idiom = (name: keyof Idioms, shared = NEVER): RegExp =>
  anyOf(shared, ...ALL_RULES.flatMap(({ idioms }) => idioms?.[name] ?? []));

/** As `idiom`, but it matches only a whole text. */
export const wholeIdiom = (name: keyof Idioms, shared?: RegExp): RegExp =>
  new RegExp(`^${idiom(name, shared).source}$`);
