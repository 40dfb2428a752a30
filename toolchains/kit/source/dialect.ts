import type { Role, Tree } from "forge-agent";
import type { SgNode } from "../syntax.js";

/** Offsets into a file's text. */
export interface Span {
  start: number;
  end: number;
}

/** Puts `text` in the place of a span. */
export interface Splice extends Span {
  text: string;
}

/** A test as its source declares it. */
export interface TestSyntax {
  /** As it shows in the test's id. */
  name: string;
  /** The classes, suites or modules around it that show in its id, outermost first. */
  scope: string[];
  /** The whole test. */
  node: SgNode;
  /** Where it starts, if its attributes are nodes beside it. */
  start?: number;
  /** The identifier or string that names it. */
  nameNode: SgNode;
}

/** An assertion that is surely reached when its test passes, and an edit after which it surely can't hold. */
export interface Expectation extends Splice {
  /** Which assertion it is, such as `assertEqual`. Each form gets a wire, since each can be rigged alone. */
  form: string;
  /** The wrong value could be right on a second run, as a flipped boolean can. A faithful copy then runs beside it. */
  weak?: boolean;
}

/** Something that has a name which tests may use: a function, type, field, constant, alias or keyword parameter. */
export interface Declaration {
  nameNode: SgNode;
  node: SgNode;
  /** It stands for a value, so it was renamed only if all the rest of it is unchanged. */
  isValue?: boolean;
  /** It only brings a name into its file. A name that the file still offers that way was not renamed. */
  isImport?: boolean;
}

/** The one-to-one renames of a change, each from old to new. */
export interface Renames {
  names: Map<string, string>;
  files: Map<string, string>;
  /** Names of files and folders, less their extensions. */
  modules: Map<string, string>;
  /** Top-level declarations, by their old name, that went to another file while their own did not. */
  moved: { name: string; from: string; to: string }[];
}

/** Test code in a product file. */
export interface InlineTests extends Span {
  /** The same for the same block before and after a change, such as `mod tests`. */
  key: string;
  /** It belongs to its place, as a doc comment does, and can't be put at the end of the file. */
  attached?: boolean;
}

/** A file that steers the runner, as the base and the head have it. */
export interface RunnerFile {
  path: string;
  before: string | null;
  after: string | null;
  /** In the tree being made: the head's files that are taken out, and the base's that come back. */
  removed: string[];
  revived: string[];
  renames: Renames;
}

export interface Mutation extends Splice {
  /** Default: the old text and the new. */
  description?: string;
}

/** What the proof must know of a language to read its source. It is the default export of a module, and runs in the pool. */
export interface Dialect {
  roleOf(path: string): Role;
  tests(root: SgNode, path: string): TestSyntax[];
  /** Best first. See `isSurelyReached`, `wrongNumber` and `wrongString`. */
  expectations(test: TestSyntax, root: SgNode): Expectation[];
  /** See `declarationsOf`. */
  declarations(root: SgNode): Declaration[];
  /** See `swapOperators`. The kit keeps those on changed lines, outside inline tests. */
  mutations(root: SgNode): Mutation[];

  /** The paths that the project's settings give the runner as tests, or as their set-up. */
  testPatterns?(tree: Tree): Promise<RegExp[]>;
  /** The files that the project's manifests offer to its users. */
  entryPoints?(tree: Tree): Promise<EntryPoint[]>;
  /** What follows a test's name in an id (its parameters, or ""), if the id is that test's. Default: by name and scope. */
  restOf?(test: TestSyntax, id: string): string | undefined;
  /** The edit that adds `marker` to a test's id. Default: at the end of `nameNode`, inside any quotes. */
  mark?(test: TestSyntax, marker: string): Splice;
  /** What goes between a test and its copy. Default: a new line and the test's indentation. */
  separator?: string;

  /** Edits that point an old test's imports at what moved. Identifiers in `names` and `modules` are the kit's job. */
  relink?(root: SgNode, path: string, renames: Renames): Splice[];
  inlineTests?(root: SgNode, path: string): InlineTests[];
  /** The head's dependencies and source lists, with all else as the base has it. Null: no file. Undefined: the base's. */
  mergeRunner?(file: RunnerFile): string | null | undefined | Promise<string | null | undefined>;
  /** The head's file, fit to build the base's code. Undefined: the head's. */
  runnerOnBase?(file: RunnerFile): string | null | undefined | Promise<string | null | undefined>;
  /** Test code that may alter what tests in other files see. Where a change adds some, every original test is run. */
  spills?(root: SgNode): SgNode[];
  /** Test files of one folder use each other's names with no import. */
  sharesFolder?: boolean;
}

export interface EntryPoint {
  manifest: string;
  path: string;
}
