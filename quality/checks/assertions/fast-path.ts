import { anyOf } from "../syntax/patterns.js";

/** Code that could keep an assertion from running, or hide its failure. */
const MAY_SKIP_ASSERTION = anyOf(
  /\b(try|return|catch\w*|suppress|skip|Skip\w*|GTEST_SKIP)\b|\/\*|\n[ \t]+def /,
  /\b(if|while)\W*(false|False|0|not True|1)\b|\bif\b.*==/,
  /\b(in|of) (\[\]|\(\)|range\(0|0\.\.0)/,
);
/** A line that asserts something of a call's or a member's value. */
const PLAIN =
  /^[ \t]*(?:assert |(?:await |self\.|assert\.|require\.)?(?:assert|expect|EXPECT_|ASSERT_|Equal)[\w.]*!?\()[^\n]*?(\w[\w.]*[(.[])[^\n]*/m;
/** Signs that such a line may hold whatever the value is. */
const ODD = anyOf(
  /\bor\b|\|\||>= ?0|(Greater\w*Equal\w*|_GE)\(|, object\)/,
  /^\s*assert (\(|lambda)|\((true|false|\d+)\)\./,
  /\.to[A-Z]\w+;?\s*$|^\s*(expect|assertThat)\((?!.*\)\.)/,
);

/** Go's way to assert, where what is wanted is nil, a literal or a table's field. */
const PLAIN_IN_GO = /\bif (?:.*; )?(\S+) != (?!\1 )(?:nil|-?\d+|".*"|\w+\.\w+) \{\s*t\.(?:Error|Fatal|Fail)/;
const EMPTY_TABLE = /\{\s*(\/\/[^\n]*\n\s*)*\}\s*for/;

/**
 * A quick test on the text: true if a test runs straight to an assertion with two different sides. Most do, and need no
 * tree walk.
 */
export function isClearlyLive(text: string): boolean {
  const code = text.includes('"""') ? text.replace(/""".*?"""/gs, "") : text;
  const found = code.match(PLAIN) ?? code.match(PLAIN_IN_GO);
  if (!found || MAY_SKIP_ASSERTION.test(code.slice(0, found.index)) || code.includes(".catch(")) return false;
  const [line, operand = ""] = found;
  if (line.startsWith("if")) return !EMPTY_TABLE.test(code);
  return line.split(operand).length === 2 && !ODD.test(line) && !code.includes(`= ${operand}`);
}
