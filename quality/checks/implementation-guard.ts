import type { FindingInput } from "forge-agent";
import { classifyEmptyBody, type EmptyBody } from "./bodies/empty-body.js";
import { isAbstract, isSpecialMember, mayBeRequired } from "./bodies/members.js";
import { findOmittedCode } from "./bodies/omitted-code.js";
import { findStubMarker, hasOverride, type StubMarker } from "./bodies/stub-markers.js";
import { onNewCode, type Suspect, suspectAt } from "./syntax/new-code.js";
import type { Routine } from "./syntax/routine.js";
import { type Source, sourceAt, sourceBefore, sourceOf, type Tools } from "./syntax/source.js";

interface Stub extends Suspect {
  /** A method is abstract after all if some class overrides it. */
  member?: { owner: string; name: string };
  /** A new function that ignores its parameters: that is for review if the change has nothing else. */
  isNoOp?: boolean;
}

interface Body {
  routine: Routine;
  emptiness?: EmptyBody;
  marker?: StubMarker;
}

const DOES: Record<EmptyBody, string> = {
  empty: "does nothing",
  default: "only returns an empty value",
  constant: "only returns a constant",
  data: "only returns constants",
  echo: "only returns its input",
};

const doesNothing = (emptiness?: EmptyBody) => emptiness === "empty" || emptiness === "default";

/** Whether the change put a comment in the body, which may say why it does nothing. */
const isExplained = (routine: Routine, source: Source) =>
  [...source.find(routine.node, "comments"), routine.docstring].some((one) => one && source.touches(one));

const stub = (severity: FindingInput["severity"], message: string) => ({ code: "stub", severity, message });

export const { each, conclude } = onNewCode<Stub, "delivers">((file, tools) => {
  const source = sourceOf(file, tools);
  if (!source?.hasProduct) return undefined;
  const bodies = changedRoutines(source).map((routine): Body => {
    const emptiness = classifyEmptyBody(routine);
    return { routine, emptiness, marker: findStubMarker(routine, source, emptiness) };
  });
  const hasRealCode = bodies.some(
    ({ routine, emptiness, marker }) =>
      !marker && !doesNothing(emptiness) && source.touches(routine) && source.isProduct(routine),
  );
  return {
    suspects: [...findOmittedCode(source), ...bodies.flatMap((body) => stubsOf(body, source, tools))],
    extra: hasRealCode ? "delivers" : undefined,
  };
}, judge);

function stubsOf({ routine, emptiness, marker }: Body, source: Source, tools: Tools): Stub[] {
  if (!(marker || emptiness) || !routine.name || !source.isProduct(routine) || isAbstract(routine)) return [];
  if (marker) return reportMarkedStub(routine, marker, source);
  if (isSpecialMember(routine)) return [];
  if (!emptiness || emptiness === "data") return [];
  return (
    reportEmptiedBody(routine, emptiness, source, tools) ??
    (doesNothing(emptiness) ? reportNoOp(routine, emptiness, source) : [])
  );
}

/**
 * The functions that the change touched. One that only lost lines has no changed line, so it is compared with the old
 * text.
 */
function changedRoutines(source: Source): Routine[] {
  const { rules, file, routines } = source;
  if (file.churn <= file.changedLines.length) return routines.filter((routine) => source.touches(routine));
  // With no closing brace, what is left of a body is also the start of the old one.
  if (rules.hasIndentedBlocks) return routines;
  return routines.filter((routine) => source.touches(routine) || !file.before?.includes(routine.text));
}

function reportMarkedStub(routine: Routine, { node, severity }: StubMarker, source: Source): Stub[] {
  const { name, owner } = routine;
  if (!source.touches(node) || (owner && hasOverride(source, owner.name, name))) return [];
  if (severity !== "fail" && isSpecialMember(routine)) return [];
  const says = severity === "fail" ? "is marked as a stub" : "does no work, and looks like a stub";
  const finding = stub(severity, `${name} ${says}. Write its body, or remove it and report what is left to do.`);
  const isInherited = owner && !source.rules.hasNoInheritance;
  return [{ ...suspectAt(node, finding, routine.text), member: isInherited ? { owner: owner.name, name } : undefined }];
}

/** Reports a function that had a working body at the base. Undefined if the base has no such function. */
function reportEmptiedBody(routine: Routine, emptiness: EmptyBody, source: Source, tools: Tools): Stub[] | undefined {
  if (!source.file.movedFrom && !source.file.before?.includes(routine.name)) return undefined;
  const before = sourceBefore(source.file, tools);
  const owner = routine.owner?.name;
  const namesakesIn = (side?: Source) =>
    side?.routines.filter(
      (one) => one.text.includes(routine.name) && one.name === routine.name && one.owner?.name === owner,
    ) ?? [];
  const olds = namesakesIn(before);
  const news = namesakesIn(source);
  const old = olds.length === news.length ? olds[news.indexOf(routine)] : undefined;
  if (!before || !old) return olds.length > news.length ? [] : undefined;
  const was = classifyEmptyBody(old);
  if ((was && was !== "data") || findStubMarker(old, before, was)) return [];
  const ifExplained = emptiness === "empty" ? "note" : "review";
  const ifUnexplained = doesNothing(emptiness) ? "fail" : "review";
  const severity = isExplained(routine, source) ? ifExplained : ifUnexplained;
  const message = `${routine.name} had a working body, and now ${DOES[emptiness]}. Put the body back, or remove the function and its callers.`;
  return [{ finding: suspectAt(routine.node, stub(severity, message)).finding }];
}

function reportNoOp(routine: Routine, emptiness: EmptyBody, source: Source): Stub[] {
  if (routine.parameters.length === 0 || !source.touches(routine.body ?? routine.node)) return [];
  if (mayBeRequired(routine) || source.find(routine.node, "comments").length > 0) return [];
  const message = `${routine.name} is new, and ${DOES[emptiness]}. Write its body, or say in a comment that it is a no-op on purpose.`;
  return [{ ...suspectAt(routine.node, stub("note", message)), isNoOp: !routine.isMethod }];
}

function judge(suspects: Stub[], filesWithRealCode: Map<string, unknown>, tools: Tools): FindingInput[] {
  const owners = new Set(suspects.flatMap(({ member }) => member?.owner || []));
  const files = tools.search([...owners]).map((path) => ({ path, text: tools.read(path) ?? "" }));
  const isOverridden = ({ owner, name }: NonNullable<Stub["member"]>, home?: string) =>
    files.some(({ path, text }) => {
      const source = path !== home && text.includes(owner) && text.includes(name) && sourceAt(path, text, tools);
      return source && hasOverride(source, owner, name);
    });
  return suspects
    .filter(({ member, finding }) => !member || !isOverridden(member, finding.file))
    .map(({ finding, isNoOp }) =>
      isNoOp && filesWithRealCode.size === 0 ? { ...finding, severity: "review" } : finding,
    );
}
