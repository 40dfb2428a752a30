import type { Idioms } from "#syntax";

export const idioms: Idioms = {
  assertsTrue: /True/,
  assertsFalse: /False/,
  assertsAtLeast: /GreaterOrEqual/,
  assertsPresent: /NotNil/,
  mayFailTest: /\.Error|panic|\bt\.(?!Log|Skip|Parallel|Helper)|[(,] ?t[,)]/,
  prints: /\b(t\.Logf?|Print(ln|f))\(/,
  skipCall: /^t\.Skip(f|Now)?\(/,
  aborts: /panic/,
  readsVariable: /\b(Getenv|LookupEnv)\b/,
  readsLoadedCode: /\bflag\.Lookup\b/,
  readsCommandLine: /\bos\.(Args|Executable)\b/,
  readsCallStack: /\b(runtime\.(Callers?|Stack)|debug\.Stack)\b/,
  asksIfTesting: /\btesting\.Testing\(/,
  orderMethod: /Compare|Cmp/,
  definesComparison: /\b(Compare|Cmp)\(/,
};
