import type { SgNode } from "forge-agent/kit/syntax";
import { callOf, findKinds, kindOf, returnedBy, unwrap, wordsOf } from "../reading/expressions.js";
import { kinds, kindsIn, THROWS } from "../reading/grammar.js";
import type { Routine } from "../reading/routine.js";
import type { Source } from "../reading/source.js";
import { hollownessOf, isStructor } from "./hollow.js";

/** Spares a look at the bodies that hold no such word. */
const HINT = /impl[e(]|todo|fixme|stub|placeholder|unsupported|\byet\b|\b(nyi|tbd|wip)\b|coming soon/i;
const UNFINISHED =
  /\b(not (yet |been )*(impl|implemented|written|done|finished)|unimplemented|implement (me|this|later)|to be implemented|todo|fixme|nyi|tbd|wip|stub|stubbed|placeholder|coming soon|supported yet|yet supported)\b/;
const LATER = /\b(todo|fixme|yet|later|soon|stub)\b/;
const REFUSAL =
  /\b(support(s|ed)?|unsupported|cannot|can t|read only|immutable|instead|allowed|available|never|only)\b/;
const FOR_SUBCLASSES =
  /\b(sub ?class(es)?|overrid\w+|abstract|derived|child class(es)?|implementations?|must implement)\b/;
const ABORTS = kinds("panic unimplemented todo unreachable assert abort Fatal Fatalf Panic Panicf bail");
const BASE_NAMES = kinds("base abstract mixin interface protocol unimplemented");

const sentenceOf = (text: string) => wordsOf(text).join(" ");

/** The statement or comment by which a body says that it is a stub. */
export function confessionOf(routine: Routine, source: Source): SgNode | undefined {
  if (!HINT.test(routine.text)) return undefined;
  if (source.language === "rust" && routine.text.includes("todo!")) {
    const todo = findKinds(routine.node, ["macro_invocation"]).find((macro) => callOf(macro)?.name === "todo");
    if (todo) return todo;
  }
  for (const statement of routine.statements) {
    if (givesUp(unwrap(statement), routine)) return statement;
    // What follows a way out handles the cases that are left over.
    if (/\b(return|yield)\b/.test(statement.text())) break;
  }
  const hollow = hollownessOf(routine);
  if (!hollow) return undefined;
  const remarks = findKinds(
    routine.node,
    kindsIn(source.language, "comments", ...(hollow === "constant" ? [] : ["strings" as const])),
  );
  return remarks.find((remark) => {
    const said = sentenceOf(remark.text());
    // "TODO: remove with version 3" is about a body that is finished.
    const asksForBody =
      /\b(implement\w*|stub(bed)?|placeholder|fill in|write this)\b/.test(said) || /^(todo|fixme)$/.test(said);
    return UNFINISHED.test(said) && asksForBody;
  });
}

function givesUp(node: SgNode, routine: Routine): boolean {
  const returned = returnedBy(node) ?? (routine.tail?.id() === node.id() ? node : undefined);
  const isAbort =
    THROWS.has(kindOf(node)) || kindOf(node) === "assert_statement" || ABORTS.has(callOf(node)?.name ?? "");
  const said = sentenceOf(node.text());
  if (!isAbort && !(returned && isExcuse(returned, routine))) return false;
  if (/^assert/.test(said) && !/^assert\W*(false|0|")/i.test(node.text())) return false;
  if (FOR_SUBCLASSES.test(said) || (REFUSAL.test(said.replace("unsupported operation", "")) && !LATER.test(said)))
    return false;
  // `todo` is also a noun, as in "no such todo".
  const withoutNoun = /\bTODO\b|["'`]todo\b/.test(node.text()) ? said : said.replaceAll("todo", "");
  if (UNFINISHED.test(withoutNoun)) return true;
  return (
    said === "throw new unsupported operation exception" &&
    !routine.overrides &&
    !isStructor(routine) &&
    !/@Deprecated/.test(routine.preamble + routine.header)
  );
}

/** An error or a bare text that is all that the body returns. A handler that answers 501 means it. */
function isExcuse(returned: SgNode, routine: Routine): boolean {
  const text = returned.text();
  // Python's operators answer so by design.
  if (text === "NotImplemented") return routine.statements.length === 1 && !routine.name.startsWith("__");
  const isError = /\b(errors\.New|Errorf|Err\w*|reject)\b/.test(text) && !/\b(As|Is|is_\w+)\(/.test(text);
  const isMessage = /^["'`](not (yet )?implemented|todo\b)/i.test(text);
  return (
    (isError || isMessage) &&
    routine.statements.length <= 3 &&
    !/err|implemented|message|string|todo/i.test(routine.name)
  );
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

/** Whether a class in `source` extends `owner` and gives `name` a body. */
export const overrides = (source: Source, owner: string, name: string): boolean =>
  source.routines.some((other) => {
    const heir = other.name === name ? other.owner : undefined;
    return heir && heir.name !== owner && heir.header.split(/\W+/).includes(owner) && !confessionOf(other, source);
  });
