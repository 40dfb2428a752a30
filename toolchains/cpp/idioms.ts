import type { Idioms } from "#syntax";

export const idioms: Idioms = {
  assertsTrue: /static_assert_?|(EXPECT|ASSERT)_TRUE|REQUIRE|CHECK|BOOST_(CHECK|TEST|REQUIRE)/,
  assertsFalse: /(EXPECT|ASSERT|REQUIRE|CHECK)_FALSE/,
  assertsEqual: /(EXPECT|ASSERT)_(STR)?EQ|BOOST_CHECK_EQUAL/,
  assertsAtLeast: /(EXPECT|ASSERT)_GE/,
  skipMark: /\bDISABLED_/,
  skipCall: /^GTEST_SKIP\(/,
  nothing: /nullptr|NULL|std::nullopt/,
  readsLoadedCode: /\bdlsym\b/,
  readsCommandLine: /\b(program_invocation\w*|__progname)\b/,
  asksIfTesting: /\bUnitTest::GetInstance\b/,
  equalMethod: /operator==/,
  unequalMethod: /operator!=/,
  orderMethod: /operator<=>/,
  definesComparison: /operator ?[=!<]=/,
};
