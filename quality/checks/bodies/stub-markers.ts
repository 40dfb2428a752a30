import { kindOf, type SgNode } from "#syntax";
import { callOf, namesOf, unwrap } from "../syntax/expressions.js";
import { COMMENTS, THROWS } from "../syntax/grammar.js";
import { idiom, wholeIdiom } from "../syntax/idioms.js";
import { commentsAbove, type Routine } from "../syntax/routine.js";
import type { Source } from "../syntax/source.js";
import { type EmptyBody, isFiller } from "./empty-body.js";
import { mayBeRequired } from "./members.js";

/** The statement or comment that makes a body a stub. */
export interface StubMarker {
  node: SgNode;
  severity: "fail" | "review" | "note";
}

/** What the languages themselves provide for a missing body. */
const PLACEHOLDER = idiom("placeholder");
const ABORTS = wholeIdiom("aborts");
const MAY_ABORT = new RegExp(`\\b${idiom("aborts", /throw|raise/).source}\\b`);
/** The tags that editors and linters know. */
const TAG = /\b(TODO|FIXME)\b/;
/** A message or a comment that gives no reason. Only this turns `review` into `fail`. */
const BARE = /^\W*(todo|fixme|(todo\W+)?(not (yet )?|un)?implement(ed)?)\W*$/i;

/** The body's first real statement, if that throws. */
function findAbort(routine: Routine): SgNode | undefined {
  const first = routine.statements.find((statement) => !isFiller(statement));
  const node = first && unwrap(first);
  return node && (THROWS.has(kindOf(node)) || ABORTS.test(callOf(node)?.name ?? "")) ? node : undefined;
}

function judgeAbort(node: SgNode, routine: Routine, source: Source): StubMarker | undefined {
  const text = node.text();
  const messages = source.find(node, "strings");
  const isPlaceholder = PLACEHOLDER.test(text);
  const isBare = messages.length > 0 ? messages.every((one) => BARE.test(one.text())) : isPlaceholder;
  // A method with a docstring may be meant for a library's users to override.
  if (isBare) return { node, severity: routine.isMethod && routine.docstring ? "review" : "fail" };
  const { parameters } = routine;
  const isErrorHelper = parameters.length === 0 || namesOf(text).some((name) => parameters.includes(name));
  if (isErrorHelper && !isPlaceholder && !TAG.test(text)) return undefined;
  return { node, severity: mayBeRequired(routine) && !TAG.test(text) ? "note" : "review" };
}

/** A tag in an almost empty body, or a bare marker in it or above it. */
function findTag(routine: Routine, source: Source): StubMarker | undefined {
  const within = source.find(routine.node, "comments", "strings");
  const bare = [...within, ...commentsAbove(routine.node)].filter((one) => BARE.test(one.text()));
  const comment = bare.find((one) => COMMENTS.has(kindOf(one)));
  if (comment) return { node: comment, severity: "fail" };
  const tagged = within.find(
    (one) => TAG.test(one.text()) && (COMMENTS.has(kindOf(one)) || one.text() === routine.docstring?.text()),
  );
  // As in `return errors.New("not implemented")`. With no parameters, the text may be all that the function is for.
  const node = tagged ?? (routine.parameters.length > 0 ? bare[0] : undefined);
  return node && { node, severity: "review" };
}

/** Finds what makes a body a stub: it only throws, or it does almost nothing and is tagged. */
export function findStubMarker(routine: Routine, source: Source, emptiness?: EmptyBody): StubMarker | undefined {
  if (routine.isCallback) return undefined;
  if (routine.text.includes("todo!")) {
    const node = source.find(routine.node, "macros").find((macro) => callOf(macro)?.name === "todo");
    if (node) return { node, severity: "fail" };
  }
  const abort = MAY_ABORT.test(routine.text) ? findAbort(routine) : undefined;
  return abort ? judgeAbort(abort, routine, source) : emptiness && findTag(routine, source);
}

/** Whether a class in `source` extends `owner` and gives `name` a body. */
export const hasOverride = (source: Source, owner: string, name: string): boolean =>
  source.routines.some((other) => {
    const subclass = other.name === name ? other.owner : undefined;
    return subclass && subclass.name !== owner && namesOf(subclass.header).includes(owner) && !findAbort(other);
  });
