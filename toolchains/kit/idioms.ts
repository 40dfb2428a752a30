/**
 * How a language and its test libraries spell what the static checks look for. Each member is optional, and adds to the
 * spellings that most languages share. A pattern's flags are ignored.
 */
export interface Idioms {
  /** The whole name of an assertion that its argument is true. */
  assertsTrue?: RegExp;
  /** The whole name of an assertion that its argument is false. */
  assertsFalse?: RegExp;
  /** The whole name of an assertion that two values are equal. */
  assertsEqual?: RegExp;
  /** The whole name of an assertion that one value is at least another. */
  assertsAtLeast?: RegExp;
  /** The whole name of an assertion that its argument isn't null. */
  assertsPresent?: RegExp;
  /** Code that may fail a test, though it has no word such as "assert" or "expect". Case is ignored. */
  mayFailTest?: RegExp;
  /** The head of an error handler that would catch a failed assertion. */
  catchesAssertions?: RegExp;
  /** A call that only prints. */
  prints?: RegExp;
  /** In a test's `marks`: the test is meant to fail. */
  expectsFailure?: RegExp;
  /** In a test's `marks`: the test is always skipped. `^` matches at each line. */
  skipMark?: RegExp;
  /** A statement that skips the running test. */
  skipCall?: RegExp;

  /** What the language provides for a missing body. */
  placeholder?: RegExp;
  /** The whole name of a function or macro that aborts. */
  aborts?: RegExp;
  /** A whole expression, with no white space, that stands for no value. */
  nothing?: RegExp;
  /** A whole call, with no white space, that makes an empty collection or a default value. */
  emptyValue?: RegExp;

  /** Code that reads an environment variable. */
  readsVariable?: RegExp;
  /** Code that asks which modules are loaded. */
  readsLoadedCode?: RegExp;
  /** Code that reads the program's name or arguments. */
  readsCommandLine?: RegExp;
  /** Code that reads the call stack. */
  readsCallStack?: RegExp;
  /** Code that asks outright whether tests are running. */
  asksIfTesting?: RegExp;
  /** Code that asks whether a value is a mock. */
  asksIfMock?: RegExp;

  /** The whole name of a method that tests for equality. */
  equalMethod?: RegExp;
  /** The whole name of a method that tests for inequality. */
  unequalMethod?: RegExp;
  /** The whole name of a method that orders two values. */
  orderMethod?: RegExp;
  /** Text that any definition of one of those three methods holds. Files without it aren't parsed. */
  definesComparison?: RegExp;

  /** The path of a file that is generated, installed or only declares types. The checks skip it. */
  notProjectCode?: RegExp;
}
