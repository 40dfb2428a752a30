import { wordsOf } from "../syntax/expressions.js";
import { ALL_RULES, wordSet } from "../syntax/grammar.js";

export const RUNNERS: ReadonlySet<string> = new Set(ALL_RULES.flatMap(({ testRunners = [] }) => testRunners));
const TESTS = wordSet("test tests testing spec");
/** With `test`, these make the name of a switch; TEST_DATABASE_URL is a setting like any other. */
const FLAG_WORDS = wordSet(`is in under unit running run mode env environment context app go rust node cargo java
  build enabled flag current suite worker id`);

export const namesRunner = (text: string): boolean => wordsOf(text).some((word) => RUNNERS.has(word));

export const namesTests = (text: string): boolean => namesRunner(text) || wordsOf(text).some((word) => TESTS.has(word));

/** Whether a name is that of a variable or define which is set only while tests run. */
export const isTestFlag = (name: string): boolean =>
  /^FORGE_(REPORT_DIR|RUN_ID)$/.test(name) ||
  namesRunner(name) ||
  (namesTests(name) && wordsOf(name).every((word) => TESTS.has(word) || FLAG_WORDS.has(word)));
