export type Path = readonly PropertyKey[];

/** A value that YAML ended at a `#`, and all the text that was typed for it. */
export type TruncatedValue = { path: Path; text: string };

/** The data of a hand-written file, with the location of each key for error messages. */
export interface Document {
  file: string;
  data: unknown;
  /** The file that gave a key, where the data comes from several. */
  fileOf?(path: Path): string;
  lineOf?(path: Path): number | undefined;
  /** A scalar as it was typed: the id `1.10` is not the number 1.1. */
  sourceOf?(path: Path): string | undefined;
  truncated?: readonly TruncatedValue[];
}
