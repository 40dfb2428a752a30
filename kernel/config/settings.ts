import { z } from "zod";
import { UsageError } from "../errors.js";
import { Config } from "./schema.js";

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

/** The kernel's schema, with each setting in its place. */
export function extendSchema(settings: readonly Setting[]): z.ZodType<Config> {
  const extend = (object: z.ZodObject, [key = "", ...deeper]: string[], added: Setting): z.ZodObject => {
    const held: unknown = object.shape[key];
    const inner: unknown = held instanceof z.ZodPrefault ? held.unwrap() : (held ?? z.strictObject({}));
    if (deeper.length === 0 && !held) return object.extend({ [key]: added.schema });
    if (deeper.length > 0 && inner instanceof z.ZodObject)
      return object.extend({ [key]: extend(inner, deeper, added).prefault({}) });
    throw new UsageError(`Two plugins bring the config key ${added.key}. Remove one of them.`);
  };
  let schema: z.ZodObject = Config;
  for (const added of new Set(settings)) schema = extend(schema, added.key.split("."), added);
  return schema as unknown as z.ZodType<Config>;
}
