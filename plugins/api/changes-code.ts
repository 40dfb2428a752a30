import { isDeepStrictEqual } from "node:util";
import type { Change, FileChange, Forge } from "forge-agent";
import { parse, type SgNode } from "#syntax";
import { isDocumentation } from "./documentation.js";

/** A comment, or a string that stands alone as a docstring does. */
function isProse(node: SgNode): boolean {
  const [only, ...others] = node.children();
  const isDocstring = node.kind() === "expression_statement" && others.length === 0 && only?.kind() === "string";
  return isDocstring || String(node.kind()).endsWith("comment");
}

/** A node's syntax tree, without prose or layout. */
function outline(node: SgNode): unknown {
  const children = node.children();
  // Some grammars give no node to the plain text between a string's escapes.
  if (children.length === 0 || String(node.kind()).includes("string")) return node.text();
  return children.filter((child) => !isProse(child)).map(outline);
}

/** Whether more than the file's comments and layout changed. True if that is unknown. */
function changesCode({ path, before, after }: FileChange): boolean {
  const [old, now] = [before, after].map((text) => (text === null ? undefined : parse(path, text)));
  return !old || !now || !isDeepStrictEqual(outline(old), outline(now));
}

/** The files of the product in which a change alters more than comments and layout. */
export const changedCode = (forge: Pick<Forge, "roleOf">, { files }: Change): FileChange[] =>
  files.filter((file) => forge.roleOf(file.path) === "code" && !isDocumentation(file.path) && changesCode(file));
