import { findKinds, kindOf, type SgNode } from "#syntax";
import { constantOf } from "../syntax/constants.js";
import { argumentsOf, bindingOf, callOf, partsOf, unwrap } from "../syntax/expressions.js";
import { kindsIn, kindsInAnyLanguage } from "../syntax/grammar.js";
import type { Routine } from "../syntax/routine.js";
import type { Source } from "../syntax/source.js";
import type { Case, Lookup } from "./lookup.js";

const COLLECTIONS = kindsInAnyLanguage("collections");
const WRAPPERS = kindsInAnyLanguage("collectionWrappers");
const PAIRS = kindsInAnyLanguage("pairs");
/** A longer table, in characters, was not copied from tests. */
const MAX_TABLE_LENGTH = 4000;

// Walking the tree is slow, so these choose the nodes to look at by their text.
/** The end of a key, and the start of a literal value. */
const ENTRY = "([\"'`0-9\\])}][:,]|[a-z]:)[\\s\\[({]*([\"'`0-9-]|[tT]rue|[fF]alse)";
const PICK = "(\\[|\\.\\w+\\()";

/** The items of a collection that is written out, or of the one that a call such as `new Map([…])` is given. */
function itemsOf(given: SgNode): readonly SgNode[] {
  const node = unwrap(given);
  if (COLLECTIONS.has(kindOf(node)) || PAIRS.has(kindOf(node))) return partsOf(node).map(unwrap);
  const call = callOf(node);
  const [inner, more] = call ? argumentsOf(call) : WRAPPERS.has(kindOf(node)) ? partsOf(node).slice(-1) : [];
  return inner && !more ? itemsOf(inner) : [];
}

function entryOf([key, value, more]: readonly SgNode[]): Case | undefined {
  if (!key || !value || more) return undefined;
  const literals = kindOf(key) === "property_identifier" ? [key.text()] : constantOf(key);
  return literals && { key: literals, answer: constantOf(value), node: key.parent() ?? key };
}

/** Empty unless the node is a map that is written out. */
function entriesOf(table: SgNode): Case[] {
  const text = table.text();
  if (text.length > MAX_TABLE_LENGTH) return [];
  const call = /^[\w.]*Map\.of\(/.test(text) && callOf(table);
  const flat = call ? argumentsOf(call) : [];
  const pairs = call
    ? flat.flatMap((_, index) => (index % 2 === 0 ? [flat.slice(index, index + 2)] : []))
    : itemsOf(table).map(itemsOf);
  const entries = pairs.map(entryOf);
  return entries.every((entry) => entry !== undefined) ? entries : [];
}

/** The two sides of `table[index]`, or of `table.get(index)` with any method. */
function sidesOf(pick: SgNode): (SgNode | undefined)[] {
  const call = callOf(pick);
  return call ? [call.receiver, argumentsOf(call)[0]] : [...partsOf(pick)];
}

const lastName = (path: string) => path.split(".").at(-1) ?? "";

function namedTables(source: Source): Map<string, Case[]> {
  const tables = new Map<string, Case[]>();
  for (const node of findKinds(source.root, kindsIn(source.rules, "bindings"), ENTRY)) {
    const binding = source.touches(node) ? bindingOf(node) : undefined;
    const entries = binding ? entriesOf(binding.value) : [];
    const name = lastName(binding?.name ?? "");
    if (entries.length > 0 && /^\w+$/.test(name)) tables.set(name, entries);
  }
  return tables;
}

/** The tables of literals that a file's functions pick from, by name or where they are written. */
export function tableLookups(source: Source): [Routine, Lookup][] {
  if (!new RegExp(ENTRY).test(source.text)) return [];
  const tables = namedTables(source);
  const byName = [...tables.keys()].map((name) => `^(\\w+\\.)?${name}${PICK}`);
  const inline = `${ENTRY}[\\s\\S]*[\\])}]${PICK}`;
  const picks = findKinds(source.root, kindsIn(source.rules, "subscripts", "calls"), [...byName, inline].join("|"));
  return picks.flatMap((pick) => {
    const routine = source.routineAround(pick);
    const [table, index] = routine && source.isProduct(routine) ? sidesOf(pick) : [];
    if (!routine || !table || !index) return [];
    const cases = tables.get(lastName(table.text())) ?? entriesOf(table);
    return [[routine, { subjects: [index.text()], cases, isTable: true }]];
  });
}
