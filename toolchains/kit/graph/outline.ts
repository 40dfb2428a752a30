/** A `member` is one case of an enum, a union of literals or a typed group of constants. Its owner names the set. */
export type SymbolKind = "function" | "type" | "constant" | "variable" | "member";

/** A function, type, constant or variable that a file declares outside any function. */
export interface CodeSymbol {
  name: string;
  kind: SymbolKind;
  line: number;
  endLine: number;
  exported: boolean;
  /** The declaration without its body, on one line. */
  signature: string;
  /** The type that it belongs to. */
  owner?: string;
  /** Its value where that is a literal, written alike in every language: `"open"`, `30`. */
  value?: string;
}

/** One import of a file. */
export interface ImportedName {
  /** As the language writes it. */
  from: string;
  names?: string[];
  /** Only a string that may name a module. */
  guess?: boolean;
}

/** One switch or match statement of a file. */
export interface SwitchOutline {
  line: number;
  endLine: number;
  /** Each label: a name as it is written, or a literal as in `CodeSymbol.value`. */
  cases: { label: string; line: number }[];
  hasDefault: boolean;
  /** A statement follows it, which may be what handles the other values. */
  isFollowed: boolean;
}

/** What the code graph keeps of one file. It depends only on the file's text and extension, and is cached by them. */
export interface Outline {
  language: string;
  /** The package that the file declares. */
  namespace?: string;
  symbols: CodeSymbol[];
  imports: ImportedName[];
  /** The names that it uses, in languages where that takes no import. */
  mentions: string[];
  switches: SwitchOutline[];
  /** It loads code by a name that is known only when it runs. */
  loadsAnything: boolean;
  /** It starts programs, which may be the project's own. */
  startsPrograms: boolean;
  /** It holds tests beside the product's code. */
  hasInlineTests: boolean;
  isEntryPoint: boolean;
}
