import { kindOf } from "#syntax";
import { partsOf, sentenceOf, wordsOf } from "../syntax/expressions.js";
import { wordSet } from "../syntax/grammar.js";
import type { Routine } from "../syntax/routine.js";
import type { EmptyBody } from "./empty-body.js";

const SAYS_DELIBERATE =
  /no-?op|nothing|intention|deliberate|on purpose|by design|\bhook\b|overrid|subclass|deprecated|no longer|compatib|not needed|unused|by default/i;
const NO_OP_NAMES =
  wordSet(`noop nop no null nil void silent quiet dummy discard default empty base abstract adapter listener
  visitor visit hook on before after pre post close flush dispose drop setup teardown init ignore assert main unused`);
const PRINTING_NAMES =
  wordSet(`print log logger show display report usage help greet hello say warn debug info error trace
  dump echo banner notify announce version`);
const BASE_NAMES = wordSet("base abstract mixin interface protocol unimplemented");
const DOUBLE_NAMES = wordSet("mock fake stub dummy sample demo placeholder");

const wordsOfName = ({ owner, name }: Routine) => wordsOf(`${owner?.name ?? ""} ${name}`);

/** Whether an empty body is intended: a constructor, a hook, a null object, or one whose comment says so. */
export function isDeliberate(routine: Routine, emptiness: EmptyBody): boolean {
  if (
    isConstructorOrDestructor(routine) ||
    SAYS_DELIBERATE.test(routine.text) ||
    SAYS_DELIBERATE.test(routine.preamble)
  )
    return true;
  // Python's protocols ask for such methods, and Go marks a type as one of a set by one.
  if (/^__\w+__$/.test(routine.name) || /^func \(.*\) [a-z]\w*\(\) *\{\}$/.test(routine.text)) return true;
  return wordsOfName(routine).some(
    (word) => NO_OP_NAMES.has(word) || (emptiness === "prints" && PRINTING_NAMES.has(word)),
  );
}

export const explainsItself = (routine: Routine): boolean => SAYS_DELIBERATE.test(routine.bodyText);

/** Whether the name says that it is a mock or a fake, which may return made-up data. */
export const isTestDouble = (routine: Routine): boolean => wordsOfName(routine).some((word) => DOUBLE_NAMES.has(word));

export function isConstructorOrDestructor({ name, owner, node }: Routine): boolean {
  if (kindOf(node) === "constructor_declaration" || name.startsWith("~")) return true;
  // A macro in the head of a C++ class can hide the class from the grammar, but not its initialisers.
  if (partsOf(node).some((part) => kindOf(part) === "field_initializer_list")) return true;
  return name === "constructor" || name === "__init__" || name === owner?.name;
}

/** A member that is there to be overridden, by what it or its class declares. */
export function isAbstract(routine: Routine): boolean {
  if (/@[\w.]*(abstract|overload|singledispatch|dispatch)/i.test(routine.preamble)) return true;
  const { owner } = routine;
  if (!owner || routine.overrides || routine.text.includes("todo!")) return false;
  if (/\b(sub ?class(es)?|abstract|overridden|override this)\b/.test(sentenceOf(routine.bodyText))) return true;
  if (/^(virtual|default)\b/.test(routine.header.replace(/^public /, ""))) return true;
  const declares = /\b(abstract class|interface|trait) |[(,.= ](ABC|ABCMeta|Protocol|Interface)\b/.test(owner.header);
  return declares || wordsOf(owner.name).some((word) => BASE_NAMES.has(word));
}
