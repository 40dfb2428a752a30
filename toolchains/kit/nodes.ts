import type { SgNode } from "@ast-grep/napi";

type MaybeNode = SgNode | null | undefined;

/** A node's kind, or "" for no node. The answer is cached on the node, because each call into the native tree is slow. */
export function kindOf(node: (SgNode & { knownKind?: string }) | null | undefined): string {
  if (node) node.knownKind ??= String(node.kind());
  return node?.knownKind ?? "";
}

/** The line on which a node starts, from 1. */
export const lineOf = (node: SgNode): number => node.range().start.line + 1;

/**
 * The nodes of these kinds at or under `node`, in source order. With `regex`, only those whose text matches it.
 * It throws for a kind that the node's grammar doesn't have.
 */
export const findKinds = (node: SgNode, kinds: readonly string[], regex?: string): SgNode[] =>
  kinds.length === 0 ? [] : node.findAll({ rule: { any: kinds.map((kind) => ({ kind })), ...(regex && { regex }) } });

/** Short for `findKinds(node, kinds)`. */
export const nodesOf = (node: SgNode, ...kinds: string[]): SgNode[] => findKinds(node, kinds);

/** The child in one of a node's fields, or null. */
export const fieldNode = (node: MaybeNode, field: string): SgNode | null => node?.field(field as never) ?? null;

/** The text of the child in one of a node's fields, or "". */
export const fieldText = (node: MaybeNode, field: string): string => fieldNode(node, field)?.text() ?? "";

/** A node's named children, without comments. */
export const namedChildren = (node: MaybeNode): SgNode[] =>
  node?.children().filter((child) => child.isNamed() && !kindOf(child).endsWith("comment")) ?? [];

/** A node's direct children of these kinds. */
export const childrenOfKind = (node: MaybeNode, ...kinds: string[]): SgNode[] =>
  node?.children().filter((child) => kinds.includes(kindOf(child))) ?? [];
