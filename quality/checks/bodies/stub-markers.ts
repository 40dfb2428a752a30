import { findKinds, kindOf, type SgNode } from "#syntax";
import { callOf, returnedBy, sentenceOf, statementsOf, unwrap } from "../syntax/expressions.js";
import { BRANCHES, THROWS, wordSet } from "../syntax/grammar.js";
import { anyOf } from "../syntax/patterns.js";
import { commentsAbove, type Routine } from "../syntax/routine.js";
import type { Source } from "../syntax/source.js";
import { classifyEmptyBody, type EmptyBody, isDefault } from "./empty-body.js";
import { explainsItself, isConstructorOrDestructor, isTestDouble } from "./purpose.js";

/** The statement or comment that marks a body as a stub. */
export interface StubMarker {
  node: SgNode;
  /** False if it only says that more is to come. */
  isPlain: boolean;
}

/** Avoids a look at the statements of bodies that hold no such word. */
const HINT =
  /not[ _]?impl|unimpl|implement(ed|\b)|todo|fixme|stub|placeholder|unsupported ?op|\bnot (yet|written|done|finished)|supported yet|\b(nyi|tbd|wip)\b|coming soon/i;
const COMMENT_HINT = /in a (real|full|production) |(real|actual) impl|\b(mock|fake|dummy) |for now/i;
const UNFINISHED = anyOf(
  /\b(not (yet |been )*(impl|implemented|written|done|finished)|unimplemented|implement (me|this|later)|to be implemented)\b/,
  /\b(todo|fixme|nyi|tbd|wip|stub|stubbed|placeholder|coming soon|supported yet|yet supported)\b/,
);
/** A comment that asks for the body. "TODO: remove with version 3" is about one that is finished. */
const ASKS_FOR_BODY = anyOf(
  /^(todo|fixme|placeholder|stub|stubbed)$|^(todo|fixme)\b.*\b(implement\w*|stub|placeholder|fill in|write this)\b/,
  /\b(not (yet |been )*implemented|unimplemented|implement (me|this|later)|to be implemented)\b/,
  /\b((is|just|only|temporary) (an? )?(stub|placeholder)|stubbed|(stub|placeholder) (impl\w*|logic|for now))\b|^(stub|placeholder) /,
);
const FAKE_IMPLEMENTATION = anyOf(
  /\bin a (real|full|production) (implementation|app\w*|system|version|scenario)\b|\b(real|actual) implementation (would|goes)\b/,
  /\b(mock|fake|dummy) (impl\w*|logic)\b|\b(mock|fake) (data|response)\b/,
);
const VAGUE_TODO = /^(todo|fixme)\b(?!.*\b(remove|delete|drop|deprecat\w+|rename|move)\b)|\bfor now\b/;
const LATER = /\b(todo|fixme|yet|later|soon|stub)\b/;
const REFUSAL =
  /\b(support(s|ed)?|unsupported|cannot|can t|read only|immutable|instead|allowed|available|never|only|implemented on)\b/;
const FOR_SUBCLASSES =
  /\b(sub ?class(es)?|overrid\w+|abstract|derived|child class(es)?|implementations?|must implement)\b/;
const ABORTS = wordSet("panic unimplemented todo unreachable assert abort Fatal Fatalf Panic Panicf bail");

const mayHaveMarker = (code: string): boolean => HINT.test(code) || COMMENT_HINT.test(code);

export function findStubMarker(
  routine: Routine,
  source: Source,
  emptiness = classifyEmptyBody(routine),
): StubMarker | undefined {
  const abort = !routine.isCallback && HINT.test(routine.text) ? findUnimplementedAbort(routine) : undefined;
  return abort ? { node: abort, isPlain: true } : emptiness && findStubComment(routine, emptiness, source);
}

function findUnimplementedAbort(routine: Routine): SgNode | undefined {
  if (kindOf(routine.node) === "function_item" && routine.text.includes("todo!")) {
    const todo = findKinds(routine.node, ["macro_invocation"]).find((macro) => callOf(macro)?.name === "todo");
    if (todo) return todo;
  }
  for (const statement of routine.statements) {
    const text = statement.text();
    if (HINT.test(text) && isUnimplementedAbort(unwrap(statement), routine)) return statement;
    // What follows a way out handles the cases that are left over.
    if (/\b(return|yield)\b/.test(text) && !isGuard(unwrap(statement))) break;
  }
  return undefined;
}

/** A branch that only leaves, with nothing or with an error. */
function isGuard(node: SgNode): boolean {
  const body = BRANCHES.has(kindOf(node)) && !node.field("alternative") && node.field("consequence");
  const [only, more] = body ? statementsOf(body) : [];
  const returned = only && !more ? returnedBy(only) : undefined;
  if (!returned) return returned === null;
  return /\berr$|^Err\(/.test(returned.text()) || (isDefault(unwrap(returned)) && !/\d/.test(returned.text()));
}

/** The comment, in or above an almost empty body, that marks it as a stub. */
function findStubComment(routine: Routine, emptiness: EmptyBody, source: Source): StubMarker | undefined {
  const isProse = emptiness !== "constant" && emptiness !== "data";
  const mayHaveAny = mayHaveMarker(routine.text);
  const within = mayHaveAny ? source.find(routine.node, "comments", ...(isProse ? ["strings" as const] : [])) : [];
  const isMarked = /TODO|FIXME/i.test(source.text.slice(Math.max(0, routine.start - 400), routine.start));
  const above = isMarked ? commentsAbove(routine.node) : [];
  const saying = (words: RegExp, comments = within) =>
    comments.find((comment) => words.test(sentenceOf(comment.text())));
  const asked = saying(ASKS_FOR_BODY) ?? saying(/^(todo|fixme) implement\b/, above);
  if (asked) return { node: asked, isPlain: true };
  const madeUp = saying(FAKE_IMPLEMENTATION);
  const promised = saying(VAGUE_TODO);
  const node = madeUp ?? (emptiness !== "empty" && routine.parameters.length > 0 ? promised : undefined);
  return node && !isTestDouble(routine) && !explainsItself(routine) ? { node, isPlain: node === madeUp } : undefined;
}

function isUnimplementedAbort(node: SgNode, routine: Routine): boolean {
  const returned = returnedBy(node) ?? (routine.tail?.id() === node.id() ? node : undefined);
  const isAbort =
    THROWS.has(kindOf(node)) || kindOf(node) === "assert_statement" || ABORTS.has(callOf(node)?.name ?? "");
  const said = sentenceOf(node.text());
  if (!isAbort && !(returned && isUnimplementedResult(returned, routine))) return false;
  if (/^assert/.test(said) && !/^assert\W*(false|0|")/i.test(node.text())) return false;
  if (FOR_SUBCLASSES.test(said) || (REFUSAL.test(said.replace("unsupported operation", "")) && !LATER.test(said)))
    return false;
  // `todo` is also a noun, as in "no such todo".
  const withoutNoun = /\bTODO\b|["'`]todo\b/.test(node.text()) ? said : said.replaceAll("todo", "");
  if (UNFINISHED.test(withoutNoun)) return true;
  return (
    said === "throw new unsupported operation exception" &&
    !routine.overrides &&
    !isConstructorOrDestructor(routine) &&
    !/@Deprecated/.test(routine.preamble + routine.header)
  );
}

/**
 * Whether the body only returns an error or message that says "not implemented". A handler that answers 501 is not a
 * stub.
 */
function isUnimplementedResult(returned: SgNode, routine: Routine): boolean {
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

/** Whether a class in `source` extends `owner` and gives `name` a body. */
export const hasOverride = (source: Source, owner: string, name: string): boolean =>
  source.routines.some((other) => {
    const subclass = other.name === name ? other.owner : undefined;
    return (
      subclass &&
      subclass.name !== owner &&
      subclass.header.split(/\W+/).includes(owner) &&
      !findStubMarker(other, source)
    );
  });
