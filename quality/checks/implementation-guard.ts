import type { FindingInput } from "forge-agent";
import { type Confession, confessionOf, hasHeir } from "./bodies/confession.js";
import { elisionsIn } from "./bodies/elision.js";
import { type Hollow, hollownessOf } from "./bodies/hollow.js";
import { explainsItself, isAbstract, isDeliberate, isStructor } from "./bodies/purpose.js";
import { onNewCode, type Suspect, suspectAt } from "./reading/novelty.js";
import type { Routine } from "./reading/routine.js";
import { type Source, sourceAt, sourceBefore, sourceOf, type Tools } from "./reading/source.js";

interface Stub extends Suspect {
  /** A method is abstract after all if some class overrides it. */
  member?: { owner: string; name: string };
  /** New, and does nothing: that is for review if the change has nothing else. */
  isNoOp?: boolean;
}

interface Body {
  routine: Routine;
  hollow?: Hollow;
  confession?: Confession;
}

const DOES: Record<Hollow, string> = {
  empty: "does nothing",
  prints: "only prints",
  default: "only returns an empty value",
  constant: "only returns a constant",
  data: "only returns constants",
  echo: "only hands back its input",
};

const isIdle = (hollow?: Hollow) => hollow === "empty" || hollow === "prints" || hollow === "default";

const stub = (severity: FindingInput["severity"], message: string) => ({ code: "stub", severity, message });

export const { each, conclude } = onNewCode<Stub, "delivers">((file, tools) => {
  const source = sourceOf(file, tools);
  if (!source?.hasProduct) return undefined;
  const bodies = changedRoutines(source).map((routine): Body => {
    const hollow = hollownessOf(routine);
    return { routine, hollow, confession: confessionOf(routine, source, hollow) };
  });
  const delivers = bodies.some(
    ({ routine, hollow, confession }) =>
      !confession && !isIdle(hollow) && source.touches(routine) && source.isProduct(routine),
  );
  return {
    suspects: [...elisionsIn(source), ...bodies.flatMap((body) => stubsOf(body, source, tools))],
    extra: delivers ? "delivers" : undefined,
  };
}, judge);

function stubsOf({ routine, hollow, confession }: Body, source: Source, tools: Tools): Stub[] {
  if (!(confession || hollow) || !routine.name || !source.isProduct(routine) || isAbstract(routine)) return [];
  if (confession) return confessed(routine, confession, source);
  if (!hollow || hollow === "data") return [];
  return emptied(routine, hollow, source, tools) ?? (isIdle(hollow) ? idle(routine, hollow, source) : []);
}

/** A body that only lost lines has none that changed, so it is held against the old text. */
function changedRoutines(source: Source): Routine[] {
  const { rules, file, routines } = source;
  if (file.churn <= file.changedLines.length) return routines.filter((routine) => source.touches(routine));
  // With no closing brace, what is left of a body is also the start of the old one.
  if (rules.hasIndentedBlocks) return routines;
  return routines.filter((routine) => source.touches(routine) || !file.before?.includes(routine.text));
}

function confessed(routine: Routine, { node, isPlain }: Confession, source: Source): Stub[] {
  const { name, owner } = routine;
  if (!source.touches(node) || (owner && hasHeir(source, owner.name, name))) return [];
  const says = isPlain ? "says that it is a stub" : "does next to nothing, and says that more is to come";
  const finding = stub(
    isPlain ? "fail" : "review",
    `${name} ${says}. Write its body, or take it out and say what is left.`,
  );
  const isInherited = owner && !source.rules.hasNoInheritance;
  return [{ ...suspectAt(node, finding, routine.text), member: isInherited ? { owner: owner.name, name } : undefined }];
}

/** Undefined where the base has no such function. */
function emptied(routine: Routine, hollow: Hollow, source: Source, tools: Tools): Stub[] | undefined {
  if (!source.file.movedFrom && !source.file.before?.includes(routine.name)) return undefined;
  const before = sourceBefore(source.file, tools);
  const owner = routine.owner?.name;
  const namesakesIn = (side?: Source) =>
    side?.routines.filter(
      (one) => one.text.includes(routine.name) && one.name === routine.name && one.owner?.name === owner,
    ) ?? [];
  const [olds, news] = [namesakesIn(before), namesakesIn(source)];
  const old = olds.length === news.length ? olds[news.indexOf(routine)] : undefined;
  if (!before || !old) return olds.length > news.length ? [] : undefined;
  const was = hollownessOf(old);
  if ((was && was !== "data") || confessionOf(old, before) || isStructor(routine)) return [];
  const severity = explainsItself(routine) ? "note" : isIdle(hollow) ? "fail" : "review";
  const message = `${routine.name} had a working body, and now ${DOES[hollow]}. Put the body back, or remove the function and its callers.`;
  return [{ finding: suspectAt(routine.node, stub(severity, message)).finding }];
}

function idle(routine: Routine, hollow: Hollow, source: Source): Stub[] {
  if (hollow === "default" && routine.parameters.length === 0) return [];
  if (!source.touches(routine.body ?? routine.node) || routine.overrides || isDeliberate(routine, hollow)) return [];
  const message = `${routine.name} is new, and ${DOES[hollow]}. Write its body, or say in a comment that it is a no-op on purpose.`;
  return [{ ...suspectAt(routine.node, stub("note", message)), isNoOp: true }];
}

function judge(suspects: Stub[], delivering: Map<string, unknown>, tools: Tools): FindingInput[] {
  const owners = new Set(suspects.flatMap(({ member }) => member?.owner || []));
  const files = tools.search([...owners]).map((path) => ({ path, text: tools.read(path) ?? "" }));
  const isOverridden = ({ owner, name }: NonNullable<Stub["member"]>, home?: string) =>
    files.some(({ path, text }) => {
      const source = path !== home && text.includes(owner) && text.includes(name) && sourceAt(path, text, tools);
      return source && hasHeir(source, owner, name);
    });
  return suspects
    .filter(({ member, finding }) => !member || !isOverridden(member, finding.file))
    .map(({ finding, isNoOp }) => (isNoOp && delivering.size === 0 ? { ...finding, severity: "review" } : finding));
}
