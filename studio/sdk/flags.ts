type FlagValue = string | number | boolean | readonly string[] | undefined;

/** Command-line arguments for the values that are set. A list repeats its flag. */
export function toArguments(flags: Record<string, FlagValue>): string[] {
  return Object.entries(flags).flatMap(([flag, given]) =>
    [given ?? false].flat().flatMap((value) => {
      if (typeof value === "boolean") return value ? [flag] : [];
      // Standing alone, such a value could be taken for a flag.
      return `${value}`.startsWith("-") ? [`${flag}=${value}`] : [flag, `${value}`];
    }),
  );
}
