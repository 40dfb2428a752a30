import { findKinds, kindOf, type SgNode } from "#syntax";
import { cellsOf, constantOf, isRowOfNumbers, scalarOf } from "../syntax/constants.js";
import { argumentsOf, callOf, namesOf, operationOf, partsOf, unwrap } from "../syntax/expressions.js";
import { kindsIn, kindsInAnyLanguage, LOOPS, MEMBERS } from "../syntax/grammar.js";
import type { Routine } from "../syntax/routine.js";
import type { Source } from "../syntax/source.js";
import type { Case, Lookup } from "./cases.js";
import { type Constants, itemsOf } from "./collections.js";
import { INLINE_TABLES, mayFillTable } from "./table-hints.js";

const PAIRS = kindsInAnyLanguage("pairs");
const SUBSCRIPTS = kindsInAnyLanguage("subscripts");
/** Nodes that stand for the table within them. */
const HOLDERS = kindsInAnyLanguage("tableWrappers");
const GETS = /^(get|getOrDefault|at|find)$/;
const WALKS = /^(iter|into_iter|items)$/;
const EQUAL_NAMES = /\w+(\.\w+\(\))?( ?===? ?|\.equals\w*\()[*&]?(?!\d)\w+/g;
/** A longer table, in characters, was not copied from tests. */
const MAX_TABLE_LENGTH = 4000;

type Entry = Omit<Case, "subjects">;

function entryOf(node: SgNode, [key, value, more]: readonly SgNode[]): Entry | undefined {
  if (!key || !value || more) return undefined;
  const spelt = kindOf(key) === "property_identifier" ? [key.text()] : constantOf(key);
  const values = spelt?.flatMap((one) => (isRowOfNumbers(one) ? cellsOf(one) : one));
  const answer = values?.length ? constantOf(value) : undefined;
  return values && answer && { values, answer, node };
}

/** A table's entries, where all are constant. A list that is searched answers yes for each of its items. */
function entriesOf(table: SgNode, isSearched: boolean): Entry[] {
  const entries: Entry[] = [];
  const items = table.text().length > MAX_TABLE_LENGTH ? [] : itemsOf(table);
  const isFlatMap = /^(\w+\.)*\w*Map\.of\(/.test(table.text());
  for (let at = 0; at < items.length; at += isFlatMap ? 2 : 1) {
    const node = items[at] as SgNode;
    const member = isSearched && !isFlatMap ? scalarOf(node) : undefined;
    const pair = isFlatMap ? items.slice(at, at + 2) : PAIRS.has(kindOf(node)) ? partsOf(node) : itemsOf(node);
    const entry = member === undefined ? entryOf(node, pair) : { values: [member], answer: [true], node };
    if (!entry) return [];
    entries.push(entry);
  }
  return entries;
}

/** How a value is picked from a table: by what, and whether by going through it. */
interface Pick {
  subject: string;
  isSearched: boolean;
}

const pickBy = (index?: SgNode) =>
  index && !constantOf(index) ? { subject: index.text(), isSearched: false } : undefined;

/** Going through a table, as for Roman numerals, picks nothing unless it asks for a key that equals an input. */
function searchIn(walk: SgNode, { parameters }: Routine): Pick | undefined {
  const asked = Array.from(walk.text().matchAll(EQUAL_NAMES), ([pair]) => namesOf(pair)).flat();
  const subject = parameters.find((name) => asked.includes(name));
  return subject ? { subject, isSearched: true } : undefined;
}

function pickFrom(table: SgNode, reader: Routine): Pick | undefined {
  const parent = table.parent();
  const kind = kindOf(parent);
  if (!parent) return undefined;
  const outer = parent.parent() ?? parent;
  if (HOLDERS.has(kind) || (kind === "arguments" && callOf(outer)?.name === "Map")) return pickFrom(parent, reader);
  if (LOOPS.has(kind)) return searchIn(parent, reader);
  const [first, second] = partsOf(parent);
  const isFirst = first?.id() === table.id();
  if (SUBSCRIPTS.has(kind)) return isFirst ? pickBy(second) : undefined;
  if (!isFirst) return MEMBERS.has(kind) ? pickFrom(parent, reader) : undefined;
  const call = callOf(MEMBERS.has(kind) ? outer : parent);
  const [index] = call ? argumentsOf(call) : [];
  if (WALKS.test(call?.name ?? "") || /=>|->/.test(index?.text() ?? "")) return searchIn(reader.node, reader);
  return GETS.test(call?.name ?? "") ? pickBy(index) : undefined;
}

function lookupsOf(uses: readonly SgNode[], reader: Routine, entries: (pick: Pick) => Entry[]): Lookup[] {
  const pick = uses.map((use) => pickFrom(use, reader)).find(Boolean);
  if (!pick) return [];
  const isStep = /^[-+*/]/.test((reader.result && operationOf(unwrap(reader.result))?.operator) ?? "");
  const cases = entries(pick).map((entry) => ({ ...entry, isStep, subjects: [pick.subject] }));
  return cases.length > 0 ? [{ form: "table", cases, reader }] : [];
}

function lookupsByName(name: string, readers: Routine[], source: Source, entries: (pick: Pick) => Entry[]): Lookup[] {
  const usesIn = ({ node }: Routine) => findKinds(node, kindsIn(source.rules, "names"), `^${name}$`);
  return readers.flatMap((reader) => lookupsOf(usesIn(reader), reader, entries));
}

function namedLookups(source: Source, constants: Constants): Lookup[] {
  const picks = constants.uses("picks");
  return [...new Set(picks.map(({ name }) => name))].flatMap((name) => {
    const readers = source.namedRoutinesAt(picks.flatMap((use) => (use.name === name ? use.at : [])));
    return lookupsByName(name, readers, source, ({ isSearched }) => {
      const table = constants.valueOf(name);
      return table ? entriesOf(table, isSearched).map((entry) => ({ ...entry, isListed: isSearched })) : [];
    });
  });
}

function inlineLookups(source: Source): Lookup[] {
  const offsets = Array.from(source.text.matchAll(INLINE_TABLES), ({ index }) => index);
  return source
    .namedRoutinesAt(offsets)
    .flatMap((reader) =>
      source
        .find(reader.node, "tables")
        .flatMap((table) => lookupsOf([table], reader, ({ isSearched }) => entriesOf(table, isSearched))),
    );
}

/** Tables that a run of `table.put(key, value)` fills. */
function filledLookups(source: Source): Lookup[] {
  if (!mayFillTable(source.text)) return [];
  const filled = new Map<string, (Entry | undefined)[]>();
  for (const node of findKinds(source.root, kindsIn(source.rules, "calls"), "^\\w+\\.(put|insert|set|emplace)\\(")) {
    const call = callOf(node);
    const name = call?.receiver?.text() ?? "";
    if (call && /^\w+$/.test(name)) filled.set(name, [...(filled.get(name) ?? []), entryOf(node, argumentsOf(call))]);
  }
  return [...filled].flatMap(([name, entries]) =>
    entries.every((entry) => entry !== undefined)
      ? lookupsByName(
          name,
          source.routines.filter(({ text }) => text.includes(name)),
          source,
          () => entries,
        )
      : [],
  );
}

/** The tables of constants that a function picks from. */
export const tableLookups = (source: Source, constants: Constants): Lookup[] => [
  ...namedLookups(source, constants),
  ...inlineLookups(source),
  ...filledLookups(source),
];
