import { kindOf } from "#syntax";
import { partsOf } from "../syntax/expressions.js";
import { kindsInAnyLanguage } from "../syntax/grammar.js";
import type { Routine } from "../syntax/routine.js";

const CONSTRUCTORS = kindsInAnyLanguage("constructors");

/** A member whose place the language dictates: a constructor, a destructor, a setter, or one of Python's `__names__`. */
export function isSpecialMember({ name, owner, node, header }: Routine): boolean {
  if (CONSTRUCTORS.has(kindOf(node)) || name.startsWith("~") || header.startsWith("set ")) return true;
  // A macro in the head of a C++ class can hide the class from the grammar, but not its initialisers.
  if (partsOf(node).some((part) => kindOf(part) === "field_initializer_list")) return true;
  return name === "constructor" || /^__\w+__$/.test(name) || name === owner?.name;
}

/** A member that is there to be overridden, by what it or its class declares. */
export function isAbstract(routine: Routine): boolean {
  if (/@[\w.]*(abstract|overload|dispatch)/i.test(routine.preamble)) return true;
  const { owner } = routine;
  if (!owner || routine.overrides || routine.text.includes("todo!")) return false;
  if (/^(public )?(virtual|default)\b/.test(routine.header)) return true;
  return /\b(abstract class|interface|trait) |[(,.= ](ABC|ABCMeta|Protocol|Interface)\b/.test(owner.header);
}

/** Whether a parent class or an interface may require the method, which can then rightly refuse or do nothing. */
export function mayBeRequired(routine: Routine): boolean {
  const hasParent = /\b(extends|implements)\b|\w\(\w|\w *: *\w/.test(routine.owner?.header ?? "");
  // A Go type doesn't declare its interfaces.
  return routine.isMethod && (routine.overrides || hasParent || routine.node.field("receiver") !== null);
}
