import { kindOf, type SgNode } from "#syntax";
import { constantOf } from "../syntax/constants.js";
import { bindingOf, callOf, partsOf, returnedBy, unwrap, withoutWhitespace } from "../syntax/expressions.js";
import { kindsInAnyLanguage, STRINGS } from "../syntax/grammar.js";
import { wholeIdiom } from "../syntax/idioms.js";
import type { Routine } from "../syntax/routine.js";

/**
 * The ways in which a body can do almost nothing. `default` returns nothing, zero or an empty value. `constant` returns
 * another literal, `data` a list or record of literals, and `echo` a parameter.
 */
export type EmptyBody = "empty" | "default" | "constant" | "data" | "echo";

const FILLERS = kindsInAnyLanguage("emptyStatements", "fillers");
const NOTHING = wholeIdiom("nothing", /null|nil|0(\.0)?|""|''|``/);
const EMPTY_VALUE = wholeIdiom("emptyValue");
const BOOLEANS = kindsInAnyLanguage("booleans");
const EMPTY_CONTAINERS = kindsInAnyLanguage("emptyValues");
/** A longer function, comments and all, is taken to do something. */
const MAX_LENGTH = 2000;

const WORK = /\n[ \t]*((if|for|while|try|with|match|switch|const|var|auto)\b|let [^_]|[a-z][\w.]* :?= )/;

function mayBeEmpty(routine: Routine): boolean {
  if (routine.isCallback) return false;
  const { text } = routine;
  const code = text.slice(Math.max(0, text.lastIndexOf('"""'), text.lastIndexOf("*/")));
  const work = code.search(WORK);
  // Work that comes after a `return` may never be reached.
  const mayBeIdle = work < 0 ? text.length <= MAX_LENGTH : code.lastIndexOf("return", work) >= 0;
  return mayBeIdle && routine.body !== undefined && routine.name !== "";
}

/** `_ = x` and `(void) x` only quiet the compiler. */
export function isFiller(statement: SgNode): boolean {
  const node = unwrap(statement);
  const text = node.text();
  if (FILLERS.has(kindOf(node)) || /^\(void\) ?\w+$/.test(text)) return true;
  return /^(let )?_\b/.test(text) && !callOf(bindingOf(node)?.value ?? node);
}

/** Nothing, zero, or an empty value. */
function isDefault(node: SgNode): boolean {
  if (kindOf(node) === "expression_list") return partsOf(node).every(isDefault);
  const text = withoutWhitespace(node.text());
  if (NOTHING.test(text)) return true;
  if (!/(\[\]|\{\}|\(\))$/.test(text) || text.includes("struct")) return false;
  return callOf(node) ? EMPTY_VALUE.test(text) : EMPTY_CONTAINERS.has(kindOf(node)) && !/^[\w.]+\{/.test(text);
}

function classifyResult(result: SgNode, routine: Routine): EmptyBody | undefined {
  if (isDefault(result)) return "default";
  if (kindOf(result) === "identifier") return routine.parameters.includes(result.text()) ? "echo" : undefined;
  const isScalar = STRINGS.has(kindOf(result)) || result.isLeaf() || BOOLEANS.has(kindOf(result));
  if (!constantOf(result)?.length) return undefined;
  return isScalar ? "constant" : "data";
}

/** What the body gives before it does anything: null if nothing, and undefined if it does some work first. */
export function fixedResultOf(routine: Routine): SgNode | null | undefined {
  if (!mayBeEmpty(routine)) return undefined;
  const first = routine.statements.find((statement) => !isFiller(statement));
  if (!first) return null;
  const result = first.id() === routine.tail?.id() ? (returnedBy(first) ?? first) : returnedBy(first);
  return result && unwrap(result);
}

/** Undefined for a body that does something, and for a callback. */
export function classifyEmptyBody(routine: Routine): EmptyBody | undefined {
  const result = fixedResultOf(routine);
  return result === null ? "empty" : result && classifyResult(result, routine);
}
