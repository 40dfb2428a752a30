import { allLanguages, type CheckRules, type Language, languageOf, type NodeKinds } from "#syntax";

export type Group = keyof NodeKinds;

const loadRules = async ({ name, checks }: Language): Promise<[string, CheckRules][]> =>
  checks ? [[name, (await import(checks)).default]] : [];

/** The rules of each language that has any, by its name. */
const RULES: ReadonlyMap<string, CheckRules> = new Map((await Promise.all(allLanguages().map(loadRules))).flat());

export const ALL_RULES: readonly CheckRules[] = [...RULES.values()];

/** The rules of a file's language. */
export const rulesFor = (path: string): CheckRules | undefined => RULES.get(languageOf(path) ?? "");

/** A set of the words in a text. */
export const wordSet = (words: string): ReadonlySet<string> => new Set(words.trim().split(/\s+/));

/** One language's node kinds. Use this in a query, which may name only kinds that its grammar has. */
export const kindsIn = (rules: CheckRules, ...groups: Group[]): string[] =>
  groups.flatMap((group) => rules.kinds[group] ?? []);

/** Every language's node kinds. Use this to classify a node, which doesn't know its language. */
export const kindsInAnyLanguage = (...groups: Group[]): ReadonlySet<string> =>
  new Set(ALL_RULES.flatMap((rules) => kindsIn(rules, ...groups)));

export const ROUTINES = kindsInAnyLanguage("functions");
export const BRANCHES = kindsInAnyLanguage("branches");
export const NUMBERS = kindsInAnyLanguage("numbers");
export const STRINGS = kindsInAnyLanguage("strings");
export const COMMENTS = kindsInAnyLanguage("comments");
export const BINDINGS = kindsInAnyLanguage("bindings");
export const LOOPS = kindsInAnyLanguage("loops");
export const BLOCKS = kindsInAnyLanguage("blocks");
export const CALLS = kindsInAnyLanguage("calls", "otherCalls");
export const MEMBERS = kindsInAnyLanguage("members");
export const RETURNS = kindsInAnyLanguage("returns");
export const THROWS = kindsInAnyLanguage("throws");
export const CLASSES = kindsInAnyLanguage("classes");
export const MACROS = kindsInAnyLanguage("macros");
export const METHOD_CALLS = kindsInAnyLanguage("methodCalls");
