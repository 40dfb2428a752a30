import type { z } from "zod";

/** One config key that a plugin adds, such as `features.best_of_n`. Its schema gives the default. */
export interface Setting<Value = unknown> {
  key: string;
  schema: z.ZodType<Value>;
  /** Declares that it acts outside the sandbox, so that a cloned repository can't set it unasked. */
  outsideSandbox?: {
    /** What it does, as in "runs a command with your rights". */
    why: string;
    /** The part of a value that does so, or false. Default: whatever differs from the default. */
    when?(value: Value): unknown;
    /** Its texts are commands, so a change to a script that they call is asked about too. */
    runs?: boolean;
  };
}

/** Declares a config key, for a plugin's `settings` and for `forge.setting`. */
export const setting = <Value>(
  key: string,
  schema: z.ZodType<Value>,
  outsideSandbox?: Setting<Value>["outsideSandbox"],
): Setting<Value> => ({ key, schema, outsideSandbox });

/** Something that a config asks to do outside the sandbox. In a cloned repository, the user must allow it first. */
export interface Permission {
  /** A config key, or a file. */
  name: string;
  /** What it does, as in "runs a command with your rights". */
  why: string;
  value?: unknown;
  /** Commands that run outside the sandbox. The permission covers the scripts that they call. */
  commands?: string[];
  /** Files that take effect as a whole. The permission covers their content, and what they import. */
  files?: string[];
}
