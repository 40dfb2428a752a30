import type { SgNode } from "../syntax.js";
import type { Span, Splice } from "./spans.js";

/** A file that gets markers. */
export interface MarkedFile {
  path: string;
  text: string;
  root: SgNode;
  /** A prefix for the names that are added to this file. No other file has the same. */
  name: string;
  /** Marker number N creates the file whose path is this, followed by N. It can stand between double quotes as it is. */
  marks: string;
  /** How many markers the file has. */
  count: number;
}

/** A function or method with a body. */
export interface FunctionSyntax {
  node: SgNode;
  body: SgNode;
  /** Empty if it has none. */
  name: string;
  /** The class or type that it belongs to. */
  owner?: string;
  /** Documentation inside the body, which is not code. */
  docstring?: SgNode;
  /** It can't hold a marker, as when it may run at compile time. */
  isUnmarkable?: boolean;
  /** It only counts as a branch of the code around it, as a callback does. */
  isCallback?: boolean;
}

/** How to add markers to a language's code. Only `functions`, `blocks`, `marker` and `exits` are required. */
export interface MarkerSyntax {
  /** The functions of a file, in source order. */
  functions(root: SgNode): FunctionSyntax[];
  /** Each list of statements that run one after another. Leave out what must come first, such as a docstring. */
  blocks(root: SgNode): SgNode[][];
  /** A statement that creates the marker's file the first time that it runs. It must fail loudly if it can't. */
  marker(index: number, file: MarkedFile): string;
  /** The kinds of node that leave a block early, such as `return` and `break`. */
  exits: string[];

  /** The edits that add what the markers need, such as an import or a helper function. */
  support?(file: MarkedFile): Splice[];
  /** The edit that puts `code` before a statement, or undefined if nothing can go there. Default: on the same line. */
  insertBefore?(statement: SgNode, code: string, file: MarkedFile): Splice | undefined;
  /** The branches and function bodies that are a single statement or expression, with no block around it. */
  bareBranches?(root: SgNode): SgNode[];
  /** What goes before and after a bare branch, so that `code` runs first. Default: braces. */
  wrap?(branch: SgNode, code: string): [before: string, after: string];
  /** A statement that returns a default value and leaves the rest of the body valid. Without it, nothing is stubbed. */
  earlyReturn?(fn: FunctionSyntax, path: string): string | undefined;
  /** Matches a function's only statement if that is a deliberate no-op, or stands for an abstract method. */
  placeholder?: RegExp;
  /** Matches code that asks which platform it runs on. */
  platformCheck?: RegExp;
  /** The code that the compiler may leave out. */
  conditionalCode?(root: SgNode): Span[];
  /** The code that runs only if its file is started as a program. Functions named `main` are known already. */
  mainBlocks?(root: SgNode): SgNode[];
}
