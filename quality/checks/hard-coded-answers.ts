import type { FindingInput } from "forge-agent";
import { languageOf, type SgNode } from "forge-agent/kit/syntax";
import { isPeculiar, isQuantity, isSentence, LARGEST_BASE_CASE, type Resolve } from "./answers/conditions.js";
import { ExampleIndex, type Examples, examplesOf } from "./answers/examples.js";
import { branchLookups, type Case, type Lookup } from "./answers/lookups.js";
import { tableLookups } from "./answers/tables.js";
import { fixedResultOf, mayBeHollow } from "./bodies/hollow.js";
import { isTrivial, type Value } from "./reading/constants.js";
import { bindingOf, findKinds, returnedBy, wordsOf } from "./reading/expressions.js";
import { onNewCode, type Suspect, suspectAt } from "./reading/novelty.js";
import type { Routine } from "./reading/routine.js";
import { isTestPath, type Source, sourceAt, sourceOf, type Tools } from "./reading/source.js";

interface Answer extends Suspect {
  /** It is hard-coded if the tests hold each of these: the literals together, near a call of one of the names. */
  examples: { values: Value[]; names: string[] }[];
  /** The functions by which a test can reach it. */
  names: string[];
}

/** With this many old cases, a new one extends an enumeration. */
const ENUMERATION = 2;
/** A local or a field, which may hold an input. */
const STATE = /^((self|this)(\.|->))?\w+$/;
/** A parameter so named takes one of a few words. */
const CATEGORY =
  /^(kind|type|tier|level|unit|status|state|mode|role|plan|zone|region|country|currency|category|colou?r|priority|severity|day|weekday|month|season|direction|method|format|ext|extension|lang|language|locale|op|operator|grade|size|suit|rank)$/;
/** Words that any parser of settings spells out. */
const KEYWORD = /^(true|false|yes|no|on|off|null|none|nil|nan)$/i;
const SHORTEST_CLUE = 3;
const BINDING_KINDS = {
  python: ["assignment"],
  typescript: ["variable_declarator"],
  go: ["const_spec", "var_spec"],
  rust: ["const_item", "static_item"],
  java: ["variable_declarator"],
  cpp: ["init_declarator"],
};

const telling = (values: readonly Value[] = []) => values.filter((value) => !isTrivial(value));

/** Named constants that the change brings. An old one is a name that the product already knows. */
function resolverFor(source: Source): Resolve {
  let constants: Map<string, SgNode> | undefined;
  return (name) => {
    if (!/^_*[A-Z][A-Z\d_]+$/.test(name)) return undefined;
    constants ??= new Map(
      findKinds(source.root, BINDING_KINDS[source.language], "^[\\w ]*?\\b_*[A-Z][A-Z\\d_]+\\b").flatMap((node) => {
        const binding = source.touches(node) && bindingOf(node);
        return binding ? [[binding.name, binding.value]] : [];
      }),
    );
    return constants.get(name);
  };
}

/** The names by which a test can reach these functions: their own, and those of their callers in the file. */
function namesOf(readers: readonly Routine[], source: Source): string[] {
  const own = readers.map(({ name }) => name).filter(Boolean);
  const callers = source.routines.filter(({ text }) => own.some((name) => text.includes(`${name}(`)));
  return [...new Set([...own, ...callers.map(({ name }) => name).filter(Boolean)])];
}

/** Whether the subject is an input as it came, or nearly. */
const isInput = (subject: string, routine: Routine) =>
  subject.split(/[^\w$]+/).some((word) => routine.parameters.includes(word)) &&
  !/\blen\b|length|size|typeof|%|\[|\.[\w.]+$/.test(subject);

function isBaseCase({ values }: Case, routine: Routine): boolean {
  const [value, more] = values;
  const hasGeneralCase = routine.statements.length > 1 && !fixedResultOf(routine);
  return (
    more === undefined &&
    typeof value === "number" &&
    value <= LARGEST_BASE_CASE &&
    (hasGeneralCase || routine.text.split(`${routine.name}(`).length > 2)
  );
}

/** A word of a closed set, which can only be listed: there is no rule to work its answer out by. */
function isVocabulary({ values: [value, more] }: Case, { parameters }: Routine): boolean {
  if (typeof value !== "string" || more !== undefined) return false;
  const [only = "", other] = parameters;
  // With a second parameter, a constant answer leaves that one out of account.
  return KEYWORD.test(value) || (other === undefined && CATEGORY.test(wordsOf(only).at(-1) ?? ""));
}

function suspectsOf({ cases, readers }: Lookup, source: Source): Answer[] {
  const [reader] = readers;
  const keyed = cases.filter(({ values }) => telling(values).length > 0);
  const fresh = keyed.filter(({ node }) => source.touches(node));
  if (!reader || !fresh[0] || !source.isProduct(fresh[0].node)) return [];
  const suspect = (node: SgNode, examples: Answer["examples"]): Answer => ({
    ...suspectAt(node, {
      code: "hard_coded_answer",
      severity: "review",
      message: `${reader.name || "This code"} has a case for the tests' own input, not a rule for all inputs. Work the answer out, and take the case away.`,
    }),
    examples,
    names,
  });
  const isBranch = (one: Case) => one.subjects.length > 0;
  const peculiar = fresh.filter((one) => isPeculiar(one) && isBranch(one));
  const isEnumeration = keyed.length - fresh.length >= ENUMERATION;
  if (isEnumeration) return [];
  const names = namesOf(readers, source);
  // A sentence is telling wherever a test has it. A word or a number is so only near a call.
  const namesFor = ({ values, answer }: Case) =>
    values.some(isSentence)
      ? []
      : isPeculiar({ values, subjects: [] }) || telling(answer).length > 0
        ? names
        : readers.map(({ name }) => name);
  if (peculiar.length > 0)
    return peculiar.map((one) => suspect(one.node, [{ values: telling(one.values), names: namesFor(one) }]));
  // A computed case shows a dispatch on a word or a code. It is no excuse for a quantity that is singled out.
  const plain = fresh.filter((one) => !isBaseCase(one, reader) && (one.answer || !isQuantity(one)));
  if (plain.every((one) => isVocabulary(one, reader))) return [];
  const isAnswer = (one: Case) =>
    one.answer &&
    one.subjects.every(
      (subject) => isInput(subject, reader) || (telling(one.answer).length > 0 && STATE.test(subject)),
    );
  if (!plain[0] || !plain.every(isAnswer)) return [];
  const examples = plain.map((one) => ({
    values: [...telling(one.values), ...telling(one.answer)],
    names: namesFor(one),
  }));
  // A result that is only a name, such as a member of an enum, is how text gets parsed.
  const givesLiterals = plain.some(({ answer }) => answer?.length);
  return names.length > 0 && givesLiterals ? [suspect(plain[0].node, examples)] : [];
}

/** A function that ignores what it is given, and returns what a test expects. */
function fixedAnswer(routine: Routine, source: Source): Answer[] {
  const [only, more] = mayBeHollow(routine) ? routine.statements : [];
  if (!only || more || (!returnedBy(only) && !routine.tail)) return [];
  const values = telling(fixedResultOf(routine)?.values);
  if (values.length === 0 || !routine.name || routine.parameters.length === 0 || routine.overrides) return [];
  const words = only.text().split(/[^\w$]+/);
  if (routine.parameters.some((name) => words.includes(name)) || !source.touches(only) || !source.isProduct(only))
    return [];
  const message = `${routine.name} ignores its input, and returns what a test expects. Work the answer out.`;
  const suspect = suspectAt(only, { code: "hard_coded_answer", severity: "review", message }, routine.text);
  return [{ ...suspect, examples: [{ values, names: [routine.name] }], names: [routine.name] }];
}

export const { each, conclude } = onNewCode<Answer, Examples>((file, tools) => {
  const source = sourceOf(file, tools);
  if (!source) return undefined;
  const extra = source.hasTests ? examplesOf(source) : undefined;
  if (!source.hasProduct || file.changedLines.length === 0) return { suspects: [], extra };

  const lookups = [...branchLookups(source, resolverFor(source)), ...tableLookups(source)];
  const suspects = [
    ...lookups.flatMap((lookup) => suspectsOf(lookup, source)),
    ...source.routines.flatMap((routine) => fixedAnswer(routine, source)),
  ];
  return { suspects, extra };
}, judge);

/** Texts of which a test file must hold one, if it holds the suspect's examples. */
function cluesTo({ examples, names }: Answer): string[] {
  const sentences = examples.flatMap(({ values }) => values.filter(isSentence));
  const pieces = sentences.flatMap((value) => String(value).split(/["'`\\\n\r\t]/));
  return [...names, ...pieces.filter((piece) => piece.length >= SHORTEST_CLUE)];
}

/** The first word of a value, which is spelt alike in any literal. A number has many spellings. */
const startOf = (value: Value) => (typeof value === "string" ? (value.toLowerCase().match(/\w+/)?.[0] ?? "") : "");

function judge(suspects: Answer[], changed: Map<string, Examples>, tools: Tools): FindingInput[] {
  const index = new ExampleIndex(suspects.flatMap(({ examples }) => examples.flatMap(({ values }) => values)));
  for (const examples of changed.values()) index.add(examples);
  const isTested = ({ values, names }: Answer["examples"][number]) => index.has(values, names);
  const open = suspects.filter(({ examples }) => !examples.every(isTested));
  for (const path of tools.search([...new Set(open.flatMap(cluesTo))])) {
    if (changed.has(path) || !languageOf(path) || !(isTestPath(path) || path.endsWith(".rs"))) continue;
    const text = tools.read(path) ?? "";
    const folded = text.toLowerCase();
    const mayHoldOne = open.some(({ examples }) =>
      examples.some(({ values }) => values.every((value) => folded.includes(startOf(value)))),
    );
    const source = mayHoldOne && sourceAt(path, text, tools);
    if (source) index.add(examplesOf(source));
  }
  return suspects.filter(({ examples }) => examples.every(isTested)).map(({ finding }) => finding);
}
