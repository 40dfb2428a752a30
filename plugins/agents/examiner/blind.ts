import type { Change, Forge } from "forge-agent";
import { changedCode } from "#shared";

const MAX_SIGNATURES = 80;
/** A shorter line, such as `return x`, is too common to reveal anything, and may be the test's own. */
const MIN_LINE_LENGTH = 12;

/** Lists the public declarations that a change adds or alters, with no bodies, values or comments. */
export async function listNewSignatures(forge: Forge, change: Change): Promise<string> {
  if (!forge.has("graph")) return "";
  const graphs = await forge.use("graph");
  const [base, head] = await Promise.all([graphs.at(change.base.id), graphs.at(change.head.id)]);
  const signaturesIn = (graph: typeof base, path: string) =>
    graph.exportsOf(path).map(({ name, owner, kind, signature }) => {
      const declaration = kind === "function" || kind === "type" ? signature : name;
      return `${path}: ${owner ? `in ${owner}: ` : ""}${declaration}`;
    });
  const added = changedCode(forge, change).flatMap(({ path }) => {
    const old = signaturesIn(base, path);
    return signaturesIn(head, path).filter((signature) => !old.includes(signature));
  });
  return added.slice(0, MAX_SIGNATURES).join("\n");
}

/** Removes the worker's lines from a runner's output, which quotes them in tracebacks and compiler errors. */
export function withoutWorkersLines(output: string, { files }: Change): string {
  const added = files.flatMap(({ after, changedLines }) => {
    const lines = after?.split("\n") ?? [];
    return changedLines.map((number) => lines[number - 1]?.trim() ?? "");
  });
  return added
    .filter((line) => line.length >= MIN_LINE_LENGTH)
    .reduce((text, line) => text.replaceAll(line, "[a line of the change]"), output);
}
