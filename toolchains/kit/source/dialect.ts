import type { Role, Tree } from "forge-agent";
import type { SgNode } from "../syntax.js";
import type { MarkerSyntax } from "./marker-syntax.js";
import type { Span, Splice } from "./spans.js";

export type { Span, Splice };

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

/** An assertion that always runs when its test passes, as an edit that is sure to make it fail. */
export interface Expectation extends Splice {
  /** Which assertion it is, such as `assertEqual`. Each form gets a wire, since each can be rigged alone. */
  form: string;
  /** The wrong value could be right on a second run, as a flipped boolean can. An unaltered copy then runs beside it. */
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

/** What a change renamed or moved. Each map goes from the old name to the new. */
export interface Renames {
  names: Map<string, string>;
  files: Map<string, string>;
  /** Names of files and folders, without their extensions. */
  modules: Map<string, string>;
  /** Top-level declarations, by their old name, that went to another file while their own did not. */
  moved: { name: string; from: string; to: string }[];
}

/** A block of test code inside a product file. */
export interface InlineTests extends Span {
  /** The same for the same block before and after a change, such as `mod tests`. */
  key: string;
  /** It belongs to its place, as a doc comment does, and can't be put at the end of the file. */
  attached?: boolean;
}

/** A changed file with the role "runner", such as a manifest, with its text at the base and at the head. */
export interface RunnerFile {
  path: string;
  before: string | null;
  after: string | null;
  /** In the tree being made: the head's files that are taken out, and the base's that come back. */
  removed: string[];
  restoredFiles: string[];
  renames: Renames;
}

/** An edit that breaks the code, for mutation testing. */
export interface Mutation extends Splice {
  /** Default: the old text and the new. */
  description?: string;
}

/**
 * How the proof reads a language's tests. Make it the default export of a module, and pass that module's URL to
 * `sourceSteps`. It runs in the pool's threads. Only `roleOf` and `tests` are required.
 */
export interface Dialect {
  /** The role that a file's name gives it. Use the toolchain's own `roleOf`. */
  roleOf(path: string): Role;
  /** The tests that a file declares. */
  tests(root: SgNode, path: string): TestSyntax[];

  /**
   * The assertions of a test that the tripwire may make wrong, best first. Without it, the tripwire is not checked.
   * See `isSurelyReached`, `wrongNumber` and `wrongString`.
   */
  expectations?(test: TestSyntax, root: SgNode): Expectation[];
  /** The names that a file declares, so that old tests can follow a renamed one. See `declarationsOf`. */
  declarations?(root: SgNode): Declaration[];
  /**
   * Small edits that break the code. The kit keeps those on changed lines, outside inline tests. Without it, mutation
   * is not checked. See `swapOperators` and `flipLiterals`.
   */
  mutations?(root: SgNode): Mutation[];
  /** How to add markers to code. Without it, execution and pseudo-tested code are not checked. */
  markers?: MarkerSyntax;

  /** Patterns of the paths that the project's settings name as tests, or as their set-up. */
  testPatterns?(tree: Tree): Promise<RegExp[]>;
  /** The files that the project's manifests publish. They count as product code, whatever their names. */
  entryPoints?(tree: Tree): Promise<EntryPoint[]>;
  /** Paths that a file names outside its strings, as in a comment that embeds data. */
  embeddedPaths?(root: SgNode, path: string): string[];
  /**
   * If `id` is this test's, what follows the test's name in it: its parameters, or "". Otherwise undefined.
   * Default: look for the test's scope and name in the id.
   */
  restOf?(test: TestSyntax, id: string): string | undefined;
  /** The edit that adds `marker` to a test's id. Default: at the end of `nameNode`, inside any quotes. */
  mark?(test: TestSyntax, marker: string): Splice;
  /** What goes between a test and the tripwire's copy of it. Default: a new line and the test's indentation. */
  separator?: string;

  /** Edits that point an old test's imports at files that moved. The kit itself renames identifiers. */
  relink?(root: SgNode, path: string, renames: Renames): Splice[];
  /** The test code inside a product file, such as doctests. */
  inlineTests?(root: SgNode, path: string): InlineTests[];
  /**
   * A runner file's text for the run of the original tests: the head's dependencies and source lists, and all else
   * from the base. Null means no file. Undefined, the default, means the base's text.
   */
  mergeRunner?(file: RunnerFile): string | null | undefined | Promise<string | null | undefined>;
  /** A runner file's text for the run of the new tests on the base's code. Undefined, the default, means the head's. */
  runnerOnBase?(file: RunnerFile): string | null | undefined | Promise<string | null | undefined>;
  /** Test code that may affect tests in other files. If a change adds any, all the original tests run. */
  globalSideEffects?(root: SgNode): SgNode[];
  /** True if the test files of one folder can use each other's names with no import. */
  sharesFolder?: boolean;
}

/** A file that a manifest publishes. */
export interface EntryPoint {
  manifest: string;
  path: string;
}
