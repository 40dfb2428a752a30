import type { SgNode } from "forge-agent/kit/syntax";
import { constantOf, scalarOf, type Value } from "../reading/constants.js";
import { bindingOf, kindOf, partsOf, returnedBy, statementsOf, unwrap } from "../reading/expressions.js";
import { BLOCKS, BRANCHES, kinds, SWITCHES } from "../reading/grammar.js";
import { Routine } from "../reading/routine.js";
import type { Source } from "../reading/source.js";
import { isPeculiar, type Key, keysOf, patternKeys, quantitiesIn, type Resolve } from "./conditions.js";

export interface Case extends Key {
  /** The literals of its result, or undefined where that is worked out. */
  answer?: Value[];
  node: SgNode;
}

/** The cases by which one function answers: its branches on one subject, a switch, or a table. */
export interface Lookup {
  cases: Case[];
  readers: Routine[];
}

const ARMS = kinds(`case_clause switch_case expression_case match_arm switch_block_statement_group switch_rule
  case_statement`);
/** A condition that has no literal or no named constant, or no way to compare, needs no closer look. */
const HAS_CONSTANT = /["'`]|\b(\d\d|[2-9]|[A-Z_]{3})|\.\d/;
const ENDING = 400;
const COMPARES = /[=!]=|\b(in|is|let)\b|eq|cmp|compare|includes|contains|has|with|matches/i;

/** What a branch gives: the literals of the constant that it returns or assigns. Null where it gives no result. */
function answerOf(statements: readonly SgNode[]): Value[] | undefined | null {
  const last = statements.findLast((statement) => kindOf(statement) !== "break_statement");
  if (!last) return null;
  if (BLOCKS.has(kindOf(last))) return answerOf(statementsOf(last));
  const isValue = !/_(statement|declaration)$/.test(kindOf(last)) || /^(switch_rule)$/.test(kindOf(last.parent()));
  const result = returnedBy(last) ?? bindingOf(last)?.value ?? (isValue ? last : undefined);
  if (!result) return null;
  const scalar = scalarOf(unwrap(result));
  return scalar === undefined ? constantOf(result) : [scalar];
}

const casesOf = (node: SgNode, keys: Key[] | undefined, body: readonly SgNode[]): Case[] => {
  const answer = keys && answerOf(body);
  return (keys ?? [])
    .filter((key) => answer !== null || isPeculiar(key))
    .map((key) => ({ ...key, answer: answer ?? undefined, node }));
};

function branchCases(node: SgNode, resolve: Resolve): Case[] {
  // Python's `a if condition else b` names no fields.
  const named = node.field("condition");
  const inline = named ? [] : partsOf(node);
  const condition = named ?? inline[1];
  const text = condition?.text() ?? "";
  if (!condition || !HAS_CONSTANT.test(text) || !COMPARES.test(text)) return [];
  const body = node.field("consequence") ?? inline[0];
  return body ? casesOf(node, keysOf(condition, resolve), [body]) : [];
}

function switchCases(node: SgNode, resolve: Resolve): Case[] {
  const subject = node.field("subject") ?? node.field("value") ?? node.field("condition");
  const arms = (/["'`\d]/.test(node.text()) ? partsOf(node.field("body") ?? node) : []).filter((arm) =>
    ARMS.has(kindOf(arm)),
  );
  let waiting: Key[] = [];
  return arms.flatMap((arm) => {
    const [label] = partsOf(arm);
    if (!label || !HAS_CONSTANT.test(label.text()) || arm.text().startsWith("default")) return [];
    const body = partsOf(arm).slice(1);
    const guard = arm.field("guard") ?? label.field("condition");
    const keys = guard
      ? keysOf(kindOf(guard) === "if_clause" ? (partsOf(guard)[0] ?? guard) : guard, resolve)
      : subject
        ? patternKeys(subject, label, resolve)
        : keysOf(label, resolve);
    // Labels with no statements fall through to the next.
    const all = [...waiting, ...(keys ?? [])];
    waiting = body.length === 0 ? all : [];
    return casesOf(arm, all, body);
  });
}

/** `return text == "a whole example" or …` is a branch too. */
function verdictCases(routine: Routine, resolve: Resolve): Case[] {
  const ending = routine.text.slice(-ENDING).split("return").at(-1) ?? "";
  if (!/[=!]=|equals| in |includes|contains|matches!/i.test(ending) || !HAS_CONSTANT.test(ending)) return [];
  const last = routine.statements.at(-1);
  const result = last && (returnedBy(last) ?? routine.tail);
  if (!last || !result || !HAS_CONSTANT.test(result.text())) return [];
  const whole = keysOf(result, resolve);
  const isExample = /==|equals| in /.test(ending) && whole?.some(isPeculiar);
  // `return n == 42` alone is the very question that the function asks.
  const quantities = whole?.length === 1 ? [] : quantitiesIn(result, resolve);
  const keys =
    whole && isExample ? whole : quantities.filter(({ subjects }) => routine.parameters.includes(subjects.join()));
  return keys.map((key) => ({ ...key, answer: [true], node: last }));
}

/** The branches and switches of each function that single out inputs. */
export function branchLookups(source: Source, resolve: Resolve): Lookup[] {
  const lookups = new Map<string, Lookup>();
  const add = (routine: Routine | undefined, cases: Case[]) => {
    for (const one of routine ? cases : []) {
      const id = `${routine?.node.id()} ${one.subjects}`;
      const lookup = lookups.get(id) ?? { cases: [], readers: routine ? [routine] : [] };
      lookups.set(id, lookup);
      lookup.cases.push(one);
    }
  };
  for (const node of source.choices) {
    const kind = kindOf(node);
    const cases = BRANCHES.has(kind)
      ? branchCases(node, resolve)
      : SWITCHES.has(kind)
        ? switchCases(node, resolve)
        : [];
    if (cases.length > 0) add(Routine.around(node), cases);
  }
  for (const routine of source.routines) add(routine, verdictCases(routine, resolve));
  return [...lookups.values()];
}
