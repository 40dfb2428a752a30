import { isRecord } from "#kernel";

/** Sections merge key by key; anything else in `over` replaces what is under it. */
export function deepMerge(under: unknown, over: unknown): unknown {
  if (!isRecord(under) || !isRecord(over)) return over ?? under;
  const keys = new Set([...Object.keys(under), ...Object.keys(over)]);
  return Object.fromEntries([...keys].map((key) => [key, deepMerge(under[key], over[key])]));
}
