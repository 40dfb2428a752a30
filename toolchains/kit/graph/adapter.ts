import type { SgNode } from "@ast-grep/napi";
import type { Tree } from "forge-agent";
import type { CodeSymbol, ImportedName, Outline, SymbolKind } from "./outline.js";

/** What a declaration says of its symbol. */
export interface DeclaredSymbol extends Pick<CodeSymbol, "name" | "exported" | "owner"> {
  /** Default: the kind that `GraphAdapter.declarations` gives the node. */
  kind?: SymbolKind;
  /** The expression that gives the symbol its value. */
  value?: SgNode | null;
}

type Traits = Pick<Outline, "namespace" | "loadsAnything" | "startsPrograms" | "hasInlineTests" | "isEntryPoint">;

/** The files of the project that one file depends on. */
export interface FileLinks {
  /** Files that it certainly uses. */
  uses: string[];
  /** Other files whose code may run because of it. */
  mayUse?: string[];
  /** One of its imports can't be followed, so it may reach any file. */
  hasUnresolvedImport?: boolean;
}

/** How the code graph reads one language: what a file declares, and which files it imports. */
export interface GraphAdapter {
  /** The node kinds that declare a symbol, each with the kind of that symbol. */
  declarations: Record<string, SymbolKind>;
  /** The node kinds whose inner declarations are local, and so are skipped. */
  bodies: string[];
  /** Reads one declaration. Returns undefined if it declares no symbol after all. `owner` is the type around it. */
  readSymbol(node: SgNode, owner?: CodeSymbol): DeclaredSymbol | undefined;
  /** A file's imports, as they are written. */
  imports(root: SgNode): ImportedName[];
  /** Called once for each tree, with the outlines of this language's files. The result resolves one file's imports. */
  createResolver(
    outlines: ReadonlyMap<string, Outline>,
    tree: Tree,
  ): Promise<(path: string, outline: Outline) => FileLinks>;

  /** Names that a file exports away from their declarations, as in `export { a }`. */
  separateExports?(root: SgNode): string[];
  /** The node kinds whose text goes into `Outline.mentions`. Set it if files can use each other with no import. */
  mentions?: string[];
  /** The node kind of a switch or match. The vocabulary checker needs it and `switchLabels`. */
  switchKind?: string;
  /** The labels of a switch. Null stands for the default case. */
  switchLabels?(node: SgNode): (SgNode | null)[];
  /** The value of a literal, written as in `CodeSymbol.value`. Default: `literalValue`. */
  literal?(node: SgNode): string | undefined;
  /** Other facts about a file. Each is false by default. */
  traits?(root: SgNode, outline: Pick<Outline, "symbols" | "imports" | "mentions">): Partial<Traits>;
  /** Outlines are cached by a file's content. Raise this number when the same text would give another outline. */
  version?: number;
}

/** Whether a name has capital letters and no small ones. */
export const isUpperCase = (name: string): boolean => name === name.toUpperCase() && name !== name.toLowerCase();

/** "constant" for a name in capitals, and "variable" for any other. */
export const kindByName = (name: string): SymbolKind => (isUpperCase(name) ? "constant" : "variable");

/** Whether a file imports a module whose name starts with one of `prefixes`. */
export const importsAny = (imports: readonly ImportedName[], prefixes: readonly string[]): boolean =>
  imports.some(({ from, guess }) => !guess && prefixes.some((prefix) => from.startsWith(prefix)));
