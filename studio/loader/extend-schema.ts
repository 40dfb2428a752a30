import { UsageError } from "forge-agent";
import { z } from "zod";
import { Config, type Setting } from "#kernel";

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
