import type { Tree } from "forge-agent";
import type { SgNode } from "../syntax.js";
import type { CodeSymbol, ImportedName, Outline, SymbolKind } from "./outline.js";

export type Declared = Pick<CodeSymbol, "name" | "exported" | "owner"> & { kind?: SymbolKind; value?: SgNode | null };
type Traits = Pick<Outline, "namespace" | "loadsAnything" | "startsPrograms" | "hasInlineTests" | "isEntryPoint">;

export interface Links {
  /** Files that it surely uses. */
  uses: string[];
  /** Further files whose code may run because of it. */
  mayUse?: string[];
  /** One of its imports leads where the graph can't follow. */
  isLost?: boolean;
}

/** All that the graph knows of one language. */
export interface Dialect {
  /** The kinds of node that declare a symbol. */
  declarations: Record<string, SymbolKind>;
  /** The kinds of node whose own declarations are local. */
  bodies: string[];
  /** Nothing for a node that turns out to declare no symbol. `owner` is the nearest type around it. */
  declared(node: SgNode, owner?: CodeSymbol): Declared | undefined;
  /** Names that the file exports apart from their declarations. */
  exportedApart?(root: SgNode): string[];
  imports(root: SgNode): ImportedName[];
  /** The kinds of node that go into `Outline.mentions`. */
  mentions?: string[];
  switchKind: string;
  /** Null stands for a default. */
  labels(node: SgNode): (SgNode | null)[];
  traits(root: SgNode, outline: Pick<Outline, "symbols" | "imports" | "mentions">): Partial<Traits>;
  /** `outlines` holds this language's files. */
  linker(outlines: ReadonlyMap<string, Outline>, tree: Tree): Promise<(path: string, outline: Outline) => Links>;
}

export const kindOf = (node: SgNode | null | undefined): string => `${node?.kind() ?? ""}`;
export const partOf = (node: SgNode | null | undefined, field: string): SgNode | null =>
  node?.field(field as never) ?? null;
export const textAt = (node: SgNode | null | undefined, field: string): string => partOf(node, field)?.text() ?? "";
export const namedChildren = (node: SgNode | null | undefined): SgNode[] =>
  node?.children().filter((child) => child.isNamed() && !kindOf(child).endsWith("comment")) ?? [];
export const childrenOfKind = (node: SgNode | null | undefined, ...kinds: string[]): SgNode[] =>
  node?.children().filter((child) => kinds.includes(kindOf(child))) ?? [];
export const isUpperCase = (name: string): boolean => name === name.toUpperCase() && name !== name.toLowerCase();
export const kindByName = (name: string): SymbolKind => (isUpperCase(name) ? "constant" : "variable");
export const importsAny = (imports: readonly ImportedName[], prefixes: readonly string[]): boolean =>
  imports.some(({ from, guess }) => !guess && prefixes.some((prefix) => from.startsWith(prefix)));

const STRINGS = ["string", "string_literal", "interpreted_string_literal", "raw_string_literal", "template_string"];
const NUMBERS = ["integer", "float", "number", "int_literal", "float_literal", "integer_literal", "number_literal"];
const JAVA_NUMBERS = ["decimal_integer_literal", "hex_integer_literal", "decimal_floating_point_literal"];

/** The text of a string with nothing computed in it. */
export function stringOf(node: SgNode | null | undefined): string | undefined {
  if (!STRINGS.includes(kindOf(node))) return undefined;
  const parts = namedChildren(node).filter((part) => !["string_start", "string_end"].includes(kindOf(part)));
  const isComputed = parts.some((part) => ["interpolation", "template_substitution"].includes(kindOf(part)));
  return isComputed ? undefined : parts.map((part) => part.text()).join("");
}

export function literalOf(node: SgNode | null | undefined): string | undefined {
  const text = stringOf(node);
  if (text !== undefined) return JSON.stringify(text);
  if (kindOf(node) === "preproc_arg") return macroValueOf(node?.text().trim() ?? "");
  if (!node || ![...NUMBERS, ...JAVA_NUMBERS].includes(kindOf(node))) return undefined;
  const digits = node.text().replaceAll("_", "").replaceAll("'", "");
  // A suffix such as `L` or `u32` gives the type, not the value.
  const value = Number.isNaN(Number(digits)) ? Number.parseFloat(digits) : Number(digits);
  return Number.isNaN(value) ? undefined : `${value}`;
}

/** The grammar leaves the body of a `#define` as text. */
function macroValueOf(text: string): string | undefined {
  if (text.startsWith('"') && text.indexOf('"', 1) === text.length - 1) return JSON.stringify(text.slice(1, -1));
  return Number.isNaN(Number(text)) ? undefined : `${Number(text)}`;
}
