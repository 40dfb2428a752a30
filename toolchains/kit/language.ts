import type { Site } from "forge-agent";

/** What Forge needs to read a language's source. It is plain data, because it is copied to the pool's threads. */
export interface Language {
  /** Use the name of the language's toolchain. */
  name: string;
  /** Each with its dot, such as ".go". */
  extensions: string[];
  /** The URL of an ast-grep grammar package, or the name of a grammar that ast-grep has built in, such as "Tsx". */
  grammar: string;
  /** Extensions that need another of ast-grep's built-in grammars. */
  grammarByExtension?: Record<string, string>;
  /** The URL of a module whose default export is a `GraphAdapter`. Without it, the code graph skips the language. */
  graph?: string;
  /** The URL of a module whose default export is a `CheckRules`. Without it, checks that need syntax skip the language. */
  checks?: string;
  /** The URL of a module whose default export is a `SyntaxCheck`. Without it, the grammar finds syntax errors. */
  syntaxCheck?: string;
  /** The program that a machine needs to build the language. `forge worker` serves it if that is on PATH. */
  program?: string;
  /** The URL of a module whose default export is a list of `LockFormat`. For the built-in languages. */
  locks?: string;
  /** The URL of a module whose default export is a `ReferenceRules`. For the built-in languages. */
  references?: string;
  /** The names of files that mark a project. Other toolchains use them to leave such a project alone. */
  manifests?: string[];
  /** True if the subfolders of one package have manifests too, so that a manifest doesn't mark a package. */
  nestsManifests?: boolean;
  /** Modules that only tests import. A file that imports one may be a test helper, whatever its name. */
  testLibraries?: string[];
  /** The names of source files that set tests up without being tests, such as "conftest.py". */
  testSetupFiles?: string[];
  /** True if a constant can only be declared in a class. The coherence auditor then compares those of all classes. */
  hasOnlyClassConstants?: boolean;
  /** Extensions of files that may repeat a neighbour's declarations, because each is built for another platform. */
  platformVariantExtensions?: string[];
  /** The names, with no extension, of files that are imported by their folder's name, such as "index". */
  folderModules?: string[];
  /** The names of folders that hold installed packages, such as "node_modules". */
  dependencyFolders?: string[];
  /** The URL of a module whose default export is a `DetectApp`. Without it, `forge preview` needs a command. */
  app?: string;
  /** Where the language's tools keep programs and logins, for the `os` sandbox. */
  hostPaths?: HostPaths;
}

/** Relative paths on the user's machine. */
export interface HostPaths {
  /** In the home folder: programs that a sandbox may read. Never list a folder that also holds a login. */
  tools?: string[];
  /** In the home folder: what a sandbox may not read, even inside a folder that it may. */
  credentials?: string[];
  /** In any installation that a sandbox may read: settings files, which are hidden if they hold a token. */
  installationSettings?: string[];
}

/** A project's app, as `forge preview` starts it. */
export interface App {
  /** The framework, as it is shown to the user. */
  name: string;
  /** A shell command. HOST and PORT are set. */
  command: string;
  /** True if the project names this command itself. It then wins over a guess from file names. */
  isDeclared?: boolean;
}

/** Finds how to start a project's app. `read` returns the text of one of its files, or undefined if that is missing. */
export type DetectApp = (read: (path: string) => string | undefined) => App | undefined;

export interface SyntaxProblem {
  message: string;
  /** False if the parser may just be older than the language version. */
  isSure: boolean;
}

/** Finds a syntax error in a file that the built-in worker wrote. `askGrammar` returns what the grammar finds. */
export type SyntaxCheck = (
  file: { path: string; text: string },
  tools: { run: Site["run"]; askGrammar(): SyntaxProblem | undefined },
) => Promise<SyntaxProblem | undefined>;
