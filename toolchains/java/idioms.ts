import type { Idioms } from "#syntax";

export const idioms: Idioms = {
  assertsEqual: /assert(Same|ArrayEquals?)|isEqualTo|isSameAs/,
  assertsAtLeast: /isGreaterThanOrEqualTo/,
  assertsPresent: /assertNotNull|isNotNull/,
  catchesAssertions: /^catch[\s\S]*\b(Throwable|Error|Assertion\w*Error)\b/,
  expectsFailure: /expected\s*=|timeout\s*=|@Timeout/,
  skipMark: /@(Disabled|Ignore)\b/,
  emptyValue: /new\w*(List|Map|Set)(<.*>)?\(\)|\w+\.(empty\w*|of)\(\)/,
  readsVariable: /\b(getProperty|getBoolean)\b/,
  readsLoadedCode: /\b(forName|loadClass)\b/,
  readsCommandLine: /\b(sun\.java\.command|java\.class\.path)\b/,
  readsCallStack: /\b(getStackTrace|StackWalker)\b/,
  asksIfMock: /\bmockingDetails\(/,
  orderMethod: /compareTo/,
  definesComparison: /\bcompareTo\(/,
};
