import type { FileChange, FindingInput, Role } from "forge-agent";

/** A changed file as a check gets it, with its role. */
export interface CheckedFile extends FileChange {
  role: Role;
  /** A lock file, or one that `project.generated` names. */
  generated?: boolean;
}

/** What a check gets to parse and read files with. */
export interface CheckTools<Syntax = unknown> {
  /** The syntax tree of a text (by default the file's in the head), or undefined for a language with no grammar. */
  parse(path: string | { path: string; after: string | null }, text?: string | null): Syntax | undefined;
  /** Any file's text, changed or not. */
  read(path: string, side?: "before" | "after"): string | null;
  list(side?: "before" | "after"): string[];
  /** The paths of the head's text files that hold any of these texts, each within one line. */
  search(texts: readonly string[]): string[];
  /** A file's bytes in the head. Look at its `size` first. */
  readBytes(path: string): Buffer;
}

type Maybe<T> = T | Promise<T>;

/** The module of a check that reads all the changed files at once. */
export interface CheckModule<Syntax = unknown, Options = unknown> {
  default(files: CheckedFile[], options: Options, tools: CheckTools<Syntax>): Maybe<FindingInput[]>;
}

/** The module of a check that reads one file at a time. Its results are cached by the file's content. */
export interface PerFileCheckModule<Syntax = unknown, Options = unknown, Facts = unknown> {
  each(
    file: CheckedFile,
    options: Options,
    tools: CheckTools<Syntax>,
  ): Maybe<{ findings?: FindingInput[]; facts?: Facts } | undefined>;
  /** Judges what takes more than one file to see, from the plain data that `each` returned as `facts`. */
  conclude?(
    facts: { path: string; facts: Facts }[],
    options: Options,
    tools: CheckTools<Syntax>,
  ): Maybe<FindingInput[]>;
}
