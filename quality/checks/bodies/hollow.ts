import type { SgNode } from "forge-agent/kit/syntax";
import { constantOf, type Value } from "../reading/constants.js";
import { bindingOf, callOf, kindOf, partsOf, returnedBy, squeeze, unwrap, wordsOf } from "../reading/expressions.js";
import { kinds, STRINGS } from "../reading/grammar.js";
import type { Routine } from "../reading/routine.js";

/** How little a body does. `default` returns nothing, zero or an empty value; `constant` returns some other literal. */
export type Hollow = "empty" | "prints" | "default" | "constant";

const FILLERS = kinds("pass_statement ellipsis empty_statement delete_statement unit_expression");
const PRINTS = /^(e?print(ln|f)?|puts|dbg|log|debug|info|trace|warn(ing)?)$/i;
const PRINTERS = /^(console|fmt|_?log(ger|ging)?|(self|this)\._?log(ger)?|System\.(out|err))$/i;
const NOTHING = /^(None|nil|null(ptr)?|NULL|undefined|Ok\(\(\)\)|std::nullopt|0(\.0)?|""|''|``)$/;
const EMPTY_VALUE =
  /^(new\w*(List|Map|Set)(<.*>)?|(Vec|String|\w+Map|\w+Set)::new|Default::default|\w+\.(empty\w*|of)|list|dict|set|tuple)\(\)$|^vec!\[\]$/;
const EMPTY_CONTAINERS = kinds(
  "list dictionary tuple array object initializer_list composite_literal array_expression",
);
const MOST_STATEMENTS = 5;
/** A longer function, comments and all, is taken to do something. */
const LONGEST = 2000;
/** How a body that does next to nothing, or gives a constant, can start. Most bodies don't, and need no closer look. */
const OPENING =
  /^\{?\s*(\}|$|[#/"'`]|pass\b|\.\.\.|del |(let )?_\b|\(void\)|[\w.:]*([pP]rint|log|puts|dbg|console|cout|cerr|info|debug|warn|trace)|return\s*([;}]|$)|(return\s*)?([-\d"'`[({]|[rb]["#]|(true|false|nil|null|nullptr|undefined|new|vec|list|dict|set|tuple|map|std)\b))|^\{?\s*(return\s+)?[A-Z]|^\{?\s*return[ \t]*\r?\n/;

const WORK = /\n\s*((if|for|while|try|with|match|switch|const|var|auto)\b|let [^_]|[a-z][\w.]* :?= )/;

export function mayBeHollow(routine: Routine): boolean {
  const { text } = routine;
  const afterProse = text.slice(Math.max(0, text.lastIndexOf('"""'), text.lastIndexOf("*/")));
  return (
    text.length <= LONGEST && !WORK.test(afterProse) && routine.body !== undefined && OPENING.test(routine.bodyText)
  );
}

function prints(node: SgNode): boolean {
  const call = callOf(node);
  if (!call) return kindOf(node) === "binary_expression" && /^(std::)?(cout|cerr|clog)\b/.test(node.text());
  const isPrint = PRINTS.test(call.name) && (!call.receiver || PRINTERS.test(call.receiver.text()));
  // `log.info(save(order))` does work too.
  return isPrint && !call.list?.namedChildren().some((argument) => callOf(argument));
}

/** `_ = x` and `(void) x` only quiet the compiler. */
const isFiller = (node: SgNode) =>
  FILLERS.has(kindOf(node)) ||
  (kindOf(node) === "cast_expression" && /^\(void\)\w+$/.test(squeeze(node.text()))) ||
  (/^(let )?_\b/.test(node.text()) && !callOf(bindingOf(node)?.value ?? node));

/** The literals in what a body returns, where it does nothing else. */
export function fixedResultOf(routine: Routine): { node: SgNode; values: Value[] } | undefined {
  const last = routine.statements.at(-1);
  const node = last && (returnedBy(last) ?? routine.tail);
  const values = node && constantOf(node);
  return node && values ? { node: unwrap(node), values } : undefined;
}

function isDefault(node: SgNode): boolean {
  if (kindOf(node) === "expression_list") return node.namedChildren().every(isDefault);
  const text = squeeze(node.text());
  if (NOTHING.test(text)) return true;
  if (!/(\[\]|\{\}|\(\))$/.test(text) || text.includes("struct")) return false;
  return callOf(node) ? EMPTY_VALUE.test(text) : EMPTY_CONTAINERS.has(kindOf(node)) && !/^[\w.]+\{/.test(text);
}

export function hollownessOf(routine: Routine): Hollow | undefined {
  if (!mayBeHollow(routine)) return undefined;
  const { statements } = routine;
  if (statements.length > MOST_STATEMENTS) return undefined;
  let hollow: Hollow = "empty";
  for (const [index, statement] of statements.entries()) {
    const node = unwrap(statement);
    const returned = returnedBy(node);
    if (returned === null || (!returned && isFiller(node))) continue;
    if (!returned && prints(node)) hollow = "prints";
    else if (index < statements.length - 1) return undefined;
    else {
      const result = fixedResultOf(routine);
      if (!result || callOf(result.node)) return result && isDefault(result.node) ? "default" : undefined;
      if (isDefault(result.node)) return "default";
      return result.values.length === 1 &&
        (STRINGS.has(kindOf(result.node)) || result.node.isLeaf() || typeof result.values[0] === "boolean")
        ? "constant"
        : undefined;
    }
  }
  return hollow;
}

const SAYS_SO =
  /no-?op|nothing|intention|deliberate|on purpose|by design|\bhook\b|overrid|subclass|deprecated|no longer|compatib|not needed|unused|by default/i;
const IDLE_NAMES =
  kinds(`noop nop no null nil void silent quiet dummy discard default empty base abstract adapter listener
  visitor visit hook on before after pre post close flush dispose drop setup teardown init ignore assert main unused`);
const PRINTING_NAMES =
  kinds(`print log logger show display report usage help greet hello say warn debug info error trace
  dump echo banner notify announce version`);

/** A constructor, a hook or a null object: doing nothing is its job, or it says that it means to. */
export function isDeliberate(routine: Routine, hollow: Hollow): boolean {
  if (isStructor(routine) || SAYS_SO.test(routine.text) || SAYS_SO.test(routine.preamble)) return true;
  // Python's protocols ask for such methods, and Go marks a type as one of a set by one.
  if (/^__\w+__$/.test(routine.name) || /^func \(.*\) [a-z]\w*\(\) *\{\}$/.test(routine.text)) return true;
  const words = wordsOf(`${routine.owner?.name ?? ""} ${routine.name}`);
  return words.some((word) => IDLE_NAMES.has(word) || (hollow === "prints" && PRINTING_NAMES.has(word)));
}

export const explainsItself = (routine: Routine): boolean => SAYS_SO.test(routine.bodyText);

export function isStructor({ name, owner, node }: Routine): boolean {
  if (kindOf(node) === "constructor_declaration" || name.startsWith("~")) return true;
  // A macro in the head of a C++ class can hide the class from the grammar, but not its initialisers.
  if (partsOf(node).some((part) => kindOf(part) === "field_initializer_list")) return true;
  return name === "constructor" || name === "__init__" || name === owner?.name;
}
