import type { SgNode } from "@ast-grep/napi";
import type { Change, Tree } from "forge-agent";

/** A file's use of a module, or of one name in it. */
export interface Reference {
  /** As the language writes it. "" is the file's own scope. */
  module: string;
  name?: string;
  node: SgNode;
  /** The import that gave the file `module`, if that may be an ordinary value. The reference counts only if it isn't. */
  importedBy?: Pick<Reference, "module" | "name">;
}

/** The names that other files can get from a file. */
export interface Exports {
  names: string[];
  /** The modules whose names it passes on, as `export *` does. */
  reexports?: string[];
  /** Whether it may have a name that its text doesn't show, as by a macro or at run time. */
  mayHave?(name: string): boolean;
}

/** The files that make up a module. It gives none if there is certainly no such module, and undefined if it can't tell. */
export type ResolveModule = (module: string, from: string) => Promise<string[] | undefined>;

/** How the proof finds dangling references in one language. A finding fails the change, so every part errs toward silence. */
export interface ReferenceRules {
  /** The references that must resolve for the file to work. Leave out optional ones. */
  referencesIn(root: SgNode, path: string): Reference[];
  /** Without it, only references to whole modules are judged. */
  exportsOf?(root: SgNode, path: string): Exports;
  /** Called for each side of the change. */
  createResolver(tree: Tree, change: Change): ResolveModule;
  /** The module that a name may stand for, if no file declares it. */
  submodule?(module: string, name: string): string;
}

/** The lines that a change adds to the files whose paths match. */
export const linesAddedTo = ({ files }: Change, pattern: RegExp): string =>
  files
    .filter(({ path }) => pattern.test(path))
    .flatMap(({ after, changedLines }) => {
      const lines = after?.split("\n") ?? [];
      return changedLines.map((line) => lines[line - 1]);
    })
    .join("\n");
