import type { SgNode } from "forge-agent/kit/syntax";
import { cellsOf, constantOf, isRowOfNumbers } from "../reading/constants.js";
import { argumentsOf, bindingOf, callOf, findKinds, kindOf, partsOf, unwrap } from "../reading/expressions.js";
import { BINDINGS, BLOCKS, BRANCHES, kinds, MEMBERS, ROUTINES, SWITCHES } from "../reading/grammar.js";
import { Routine } from "../reading/routine.js";
import type { Source } from "../reading/source.js";
import type { Case, Lookup } from "./lookups.js";

const PAIRS = kinds("pair keyed_element tuple array tuple_expression initializer_list array_initializer literal_value");
const SUBSCRIPTS = kinds("subscript subscript_expression index_expression");
const LOOPS = kinds("for_statement for_in_statement for_expression enhanced_for_statement for_range_loop range_clause");
const READS = /^(get|getOrDefault|at|find|iter|into_iter|items)$/;
/** A table of more entries than this was not copied from tests. */
const LONGEST_TABLE = 4000;

function entryOf(node: SgNode, key: SgNode | undefined, value: SgNode | undefined): Case | undefined {
  if (!key || !value) return undefined;
  const spelt = kindOf(key) === "property_identifier" ? [key.text()] : constantOf(key);
  const values = spelt?.flatMap((one) => (isRowOfNumbers(one) ? cellsOf(one) : one));
  const answer = values?.length ? constantOf(value) : undefined;
  return values && answer ? { values, answer, subjects: [], node } : undefined;
}

function entriesOf(table: SgNode): Case[] {
  const cases: Case[] = [];
  const container = table.field("body") ?? table;
  // Most lists are no tables, and their first element says so.
  if (!/^[[{]\s*([[({"'`\d-]|\w+\s*:|\/\/|#)/.test(container.text().slice(0, 200))) return [];
  for (const element of partsOf(container)) {
    const row = unwrap(element);
    const [key, value, more] = PAIRS.has(kindOf(row)) ? partsOf(row) : [];
    const entry = more ? undefined : entryOf(row, key, value);
    if (!entry) return [];
    cases.push(entry);
  }
  return cases;
}

/** Whether a value is picked from `table` by a variable. */
function isLookedUp(table: SgNode): boolean {
  const parent = table.parent();
  const kind = kindOf(parent);
  if (!parent) return false;
  if (/^(parenthesized_expression|as_expression|reference_expression|arguments|new_expression)$/.test(kind))
    return (kind !== "arguments" || callOf(parent.parent() ?? parent)?.name === "Map") && isLookedUp(parent);
  if (LOOPS.has(kind)) return true;
  if (SUBSCRIPTS.has(kind)) {
    const [whole, index] = partsOf(parent);
    return whole?.id() === table.id() && index !== undefined && !constantOf(index);
  }
  if (MEMBERS.has(kind) && partsOf(parent)[0]?.id() !== table.id()) return isLookedUp(parent);
  const call = callOf(MEMBERS.has(kind) ? (parent.parent() ?? parent) : parent);
  const [index] = call ? argumentsOf(call) : [];
  return call?.receiver?.id() === table.id() && READS.test(call.name) && (!index || !constantOf(index));
}

function nameOf(table: SgNode): string | undefined {
  for (const outer of table.ancestors().slice(0, 4)) {
    const kind = kindOf(outer);
    if (BINDINGS.has(kind)) return bindingOf(outer)?.name.split(".").at(-1);
    if (PAIRS.has(kind) || BLOCKS.has(kind) || ROUTINES.has(kind)) return undefined;
  }
  return undefined;
}

function readersOf(name: string | undefined, source: Source): Routine[] {
  if (!name || !/^\w+$/.test(name)) return [];
  const kindsOfName = source.language === "typescript" ? ["identifier", "property_identifier"] : ["identifier"];
  return source.routines.filter(
    (routine) =>
      routine.text.includes(name) &&
      findKinds(routine.node, kindsOfName).some((use) => use.text() === name && isLookedUp(use)),
  );
}

function lookupOf(table: SgNode, entries: () => Case[], source: Source): Lookup[] {
  const cases = table.text().length > LONGEST_TABLE ? [] : entries();
  if (cases.length === 0) return [];
  const around = isLookedUp(table) ? Routine.around(table) : undefined;
  const readers = around ? [around] : readersOf(nameOf(table), source);
  return readers.length > 0 ? [{ cases, readers }] : [];
}

/** Tables that are built by calls: Java's `Map.of(k, v, …)`, and a run of `table.put(k, v)`. */
function builtLookups(source: Source): Lookup[] {
  if (!/Map\.of|\.(put|insert|set|emplace)\(\s*["'\d]/.test(source.text)) return [];
  const kind = { java: "method_invocation", python: "call" }[source.language as string] ?? "call_expression";
  const filled = new Map<string, (Case | undefined)[]>();
  const lookups = findKinds(source.root, [kind], "^(\\w+\\.)*(Map\\.of|put\\(|insert\\(|set\\(|emplace\\()").flatMap(
    (node) => {
      const call = callOf(node);
      const given = call ? argumentsOf(call) : [];
      const name = call?.receiver?.text() ?? "";
      if (!name.endsWith("Map")) {
        filled.set(name, [...(filled.get(name) ?? []), entryOf(node, given[0], given[1])]);
        return [];
      }
      const flat = given.flatMap((one) => (call?.name === "ofEntries" ? argumentsOf(callOf(one) ?? { name }) : [one]));
      const entries = flat.flatMap((key, index) => (index % 2 ? [] : [entryOf(key, key, flat[index + 1])]));
      return lookupOf(node, () => (entries.every((one) => one !== undefined) ? entries : []), source);
    },
  );
  for (const [name, cases] of filled)
    if (cases.every((one) => one !== undefined)) lookups.push({ cases, readers: readersOf(name, source) });
  return lookups.filter(({ readers }) => readers.length > 0);
}

/** The tables of constants that a function picks from. */
export function tableLookups(source: Source): Lookup[] {
  const tables = source.choices.filter((node) => !BRANCHES.has(kindOf(node)) && !SWITCHES.has(kindOf(node)));
  return [...tables.flatMap((table) => lookupOf(table, () => entriesOf(table), source)), ...builtLookups(source)];
}
