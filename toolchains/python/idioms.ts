import type { Idioms } from "#syntax";

export const idioms: Idioms = {
  assertsTrue: /assert_/,
  assertsEqual: /assert(Is|(List|Dict|Almost)Equals?)/,
  assertsAtLeast: /assertGreaterEqual/,
  assertsPresent: /assertIsNotNone/,
  catchesAssertions: /^except(\s*:|[\s\S]*(\b(Base)?Exception\b|AssertionError))/,
  expectsFailure: /xfail\(.*strict\s*=\s*True/,
  skipMark: /^@[\w.]*\bskip(\(|$)/,
  skipCall: /^(pytest\.skip|self\.skipTest)\(/,
  placeholder: /\bNotImplementedError\b/,
  nothing: /None/,
  emptyValue: /(list|dict|set|tuple)\(\)/,
  readsLoadedCode: /\bsys\.modules\b/,
  readsCallStack: /\b(inspect\.(stack|currentframe|getouterframes)|_getframe|(extract|format)_stack)\b/,
  asksIfTesting: /\b_called_from_test\b/,
  asksIfMock: /isinstance\(.*[ .(](Magic|Async|NonCallable)?Mock\b|hasattr\(.*["']assert_called/,
  equalMethod: /__eq__/,
  unequalMethod: /__ne__/,
  definesComparison: /__(eq|ne)__/,
  notProjectCode: /\.pyi$|_pb2(_grpc)?\.py$/,
};
