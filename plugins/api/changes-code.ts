import type { Change, FileChange, Forge } from "forge-agent";
import { parse, type SgNode } from "#syntax";
import { isDocumentation } from "./documentation.js";

/** A comment, or a string that stands alone as a docstring does. */
function isProse(node: SgNode): boolean {
  const kind = String(node.kind());
  if (kind !== "expression_statement") return kind.endsWith("comment");
  const [only, ...others] = node.children();
  return others.length === 0 && only?.kind() === "string";
}

/** Some grammars give no node to the plain text between a string's escapes, so a string counts as one token. */
const isToken = (node: SgNode): boolean =>
  (node.isLeaf() && node.parent() !== null) || String(node.kind()).includes("string");

/** Whether two nodes have the same syntax tree, apart from prose and layout. It only descends where the text differs. */
function isSameCode(old: SgNode, now: SgNode): boolean {
  if (old.text() === now.text()) return true;
  if (isToken(old) || isToken(now)) return false;
  const before = old.children().filter((child) => !isProse(child));
  const after = now.children().filter((child) => !isProse(child));
  return before.length === after.length && before.every((child, at) => isSameCode(child, after[at] as SgNode));
}

/** Whether more than the file's comments and layout changed. True if that is unknown. */
function changesCode({ path, before, after }: FileChange): boolean {
  const [old, now] = [before, after].map((text) => (text === null ? undefined : parse(path, text)));
  return !old || !now || !isSameCode(old, now);
}

/** The files of the product in which a change alters more than comments and layout. */
export const changedCode = (forge: Pick<Forge, "roleOf">, { files }: Change): FileChange[] =>
  files.filter((file) => forge.roleOf(file.path) === "code" && !isDocumentation(file.path) && changesCode(file));
