import { z } from "zod";
import { UsageError } from "../errors.js";
import { Config } from "./schema.js";

/** One config key that a plugin brings, such as `features.best_of_n`. Its schema gives the default. */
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

export const setting = <Value>(
  key: string,
  schema: z.ZodType<Value>,
  outsideSandbox?: Setting<Value>["outsideSandbox"],
): Setting<Value> => ({ key, schema, outsideSandbox });

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const valueAt = (data: unknown, path: readonly PropertyKey[]): unknown =>
  path.reduce((held, key) => (held as Record<PropertyKey, unknown> | undefined)?.[key], data);

/** Sections merge key by key; anything else in `over` replaces what is under it. */
export function deepMerge(under: unknown, over: unknown): unknown {
  if (!isRecord(under) || !isRecord(over)) return over ?? under;
  const keys = new Set([...Object.keys(under), ...Object.keys(over)]);
  return Object.fromEntries([...keys].map((key) => [key, deepMerge(under[key], over[key])]));
}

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
