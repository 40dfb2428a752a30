import type { Idioms } from "#syntax";

export const idioms: Idioms = {
  assertsTrue: /debug_assert_?/,
  assertsEqual: /assert_eq/,
  mayFailTest: /panic|unwrap|unreachable|\?[;.)]/,
  expectsFailure: /should_panic/,
  skipMark: /^#\[ignore/,
  placeholder: /\b(todo|unimplemented)!/,
  aborts: /panic|todo|unimplemented/,
  nothing: /None|Ok\(\(\)\)/,
  emptyValue: /((Vec|String|\w+Map|\w+Set)::new|Default::default)\(\)|vec!\[\]/,
  readsVariable: /\benv::var(_os)?\b|env!/,
  readsCommandLine: /\b(env::args|current_exe)\b/,
  readsCallStack: /\b(Backtrace|thread::current)\b/,
  asksIfTesting: /\bcfg!\(.*\btest\b/,
  equalMethod: /eq/,
  unequalMethod: /ne/,
  orderMethod: /cmp|partial_cmp/,
  definesComparison: /fn (eq|ne|cmp|partial_cmp)\b/,
};
