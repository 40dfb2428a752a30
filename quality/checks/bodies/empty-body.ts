import { kindOf, type SgNode } from "#syntax";
import { constantOf } from "../syntax/constants.js";
import { bindingOf, callOf, partsOf, returnedBy, unwrap, withoutWhitespace } from "../syntax/expressions.js";
import { kindsInAnyLanguage, STRINGS } from "../syntax/grammar.js";
import { anyOf } from "../syntax/patterns.js";
import type { Routine } from "../syntax/routine.js";

/**
 * The ways in which a body can do almost nothing. `default` returns nothing, zero or an empty value. `constant` returns
 * another literal, `data` a list or record of literals, and `echo` a parameter.
 */
export type EmptyBody = "empty" | "prints" | "default" | "constant" | "data" | "echo";

const FILLERS = kindsInAnyLanguage("emptyStatements", "fillers");
const PRINTS = /^(e?print(ln|f)?|puts|dbg|log|debug|info|trace|warn(ing)?)$/i;
const PRINTERS = /^(console|fmt|_?log(ger|ging)?|(self|this)\._?log(ger)?|System\.(out|err))$/i;
const NOTHING = /^(None|nil|null(ptr)?|NULL|undefined|Ok\(\(\)\)|std::nullopt|0(\.0)?|""|''|``)$/;
const EMPTY_VALUE = anyOf(
  /^new\w*(List|Map|Set)(<.*>)?\(\)$/,
  /^((Vec|String|\w+Map|\w+Set)::new|Default::default)\(\)$|^vec!\[\]$/,
  /^(\w+\.(empty\w*|of)|Promise\.resolve|list|dict|set|tuple)\(\)$/,
);
const EMPTY_CONTAINERS = kindsInAnyLanguage("emptyValues");
const MAX_STATEMENTS = 5;
/** A longer function, comments and all, is taken to do something. */
const MAX_LENGTH = 2000;

const FIXED_VALUE =
  /[-\d"'`[({A-Z]|[rb]["#]|(true|false|nil|null|nullptr|undefined|new|vec|list|dict|set|tuple|map|std)\b/;
const PRINTING = /[\w.:]*([pP]rint|log|puts|dbg|console|cout|cerr|info|debug|warn|trace)/;
/** How a almost empty body can start. Most bodies don't, and need no closer look. */
const OPENING = new RegExp(
  `^\\{?\\s*(?:${
    anyOf(
      /\}|$|[#/]|pass\b|\.\.\.|del |(let )?_\b/,
      PRINTING,
      /(return\b[ \t]*)?\w*[ \t]*([;}\r\n#]|\/\/|$)/,
      new RegExp(`(return\\s*)?(${FIXED_VALUE.source})`),
    ).source
  })`,
);
const WORK = /\n[ \t]*((if|for|while|try|with|match|switch|const|var|auto)\b|let [^_]|[a-z][\w.]* :?= )/;

function mayBeEmpty(routine: Routine): boolean {
  if (routine.isCallback) return false;
  const { text } = routine;
  const code = text.slice(Math.max(0, text.lastIndexOf('"""'), text.lastIndexOf("*/")));
  const work = code.search(WORK);
  // Work that comes after a `return` may never be reached.
  const mayBeIdle = work < 0 ? text.length <= MAX_LENGTH : code.lastIndexOf("return", work) >= 0;
  return mayBeIdle && routine.body !== undefined && OPENING.test(routine.bodyText) && routine.name !== "";
}

function prints(node: SgNode): boolean {
  const call = callOf(node);
  if (!call) return kindOf(node) === "binary_expression" && /^(std::)?(cout|cerr|clog)\b/.test(node.text());
  const isPrint = PRINTS.test(call.name) && (!call.receiver || PRINTERS.test(call.receiver.text()));
  // `log.info(save(order))` does work too.
  return isPrint && !call.list?.namedChildren().some((argument) => callOf(argument));
}

/** `_ = x` and `(void) x` only quiet the compiler. */
export function isFiller(statement: SgNode): boolean {
  const node = unwrap(statement);
  const text = node.text();
  if (FILLERS.has(kindOf(node)) || /^\(void\) ?\w+$/.test(text)) return true;
  return /^(let )?_\b/.test(text) && !callOf(bindingOf(node)?.value ?? node);
}

/** Nothing, zero, or an empty value. */
export function isDefault(node: SgNode): boolean {
  if (kindOf(node) === "expression_list") return partsOf(node).every(isDefault);
  const text = withoutWhitespace(node.text());
  if (NOTHING.test(text)) return true;
  if (!/(\[\]|\{\}|\(\))$/.test(text) || text.includes("struct")) return false;
  return callOf(node) ? EMPTY_VALUE.test(text) : EMPTY_CONTAINERS.has(kindOf(node)) && !/^[\w.]+\{/.test(text);
}

function classifyResult(result: SgNode, routine: Routine): EmptyBody | undefined {
  if (isDefault(result)) return "default";
  if (kindOf(result) === "identifier") return routine.parameters.includes(result.text()) ? "echo" : undefined;
  const isScalar = STRINGS.has(kindOf(result)) || result.isLeaf() || kindOf(result) === "boolean_literal";
  // Many functions give data, and only a comment can make a stub of one.
  if (!isScalar && !/\/[/*]|#/.test(routine.text)) return undefined;
  if (!constantOf(result)?.length) return undefined;
  return isScalar ? "constant" : "data";
}

/** Undefined for a body that does something, and for a callback. */
export function classifyEmptyBody(routine: Routine): EmptyBody | undefined {
  if (!mayBeEmpty(routine)) return undefined;
  let emptiness: EmptyBody = "empty";
  for (const [index, statement] of routine.statements.entries()) {
    const returned = returnedBy(statement);
    if (returned === null) break;
    if (returned) return classifyResult(unwrap(returned), routine);
    if (index >= MAX_STATEMENTS) return undefined;
    if (isFiller(statement)) continue;
    if (prints(unwrap(statement))) emptiness = "prints";
    else return statement === routine.tail ? classifyResult(unwrap(statement), routine) : undefined;
  }
  return emptiness;
}
