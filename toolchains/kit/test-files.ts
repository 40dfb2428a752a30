// A file is a test if its toolchain gives it the role "test". These rules are for files that no toolchain judges.
import { languageOf } from "./languages.js";

const TEST_NAME =
  /(^|\/)(tests?|Tests?|specs?|__tests__|testdata|t)\/|(^|\/)test_[^/]*$|[._-](test|spec)s?\.[^/]+$|\.(bats|golden|expected)$/;
/** Looser names. They don't apply to source that Forge can parse, which is classified by its use instead. */
const LOOSE_TEST_NAMES = [
  /(^|\/)([\w.-]+[._-]tests?|(__)?fixtures(__)?|__snapshots__|test[-_]?(data|utils?|helpers?|support)|goldens?|expected)\//i,
  /[a-z\d](Tests\/|Tests?\.\w+$)|\.(feature|snap)$/,
];

/** Whether a file has a name that tests have in most languages. Use it in `roleOf` if a language has no convention. */
export const hasTestName = (path: string): boolean =>
  TEST_NAME.test(path) || (!languageOf(path) && LOOSE_TEST_NAMES.some((name) => name.test(path)));

/** Whether a file lies in a folder of test data. Such a folder may hold a whole project, with settings of its own. */
export const isInTestData = (path: string): boolean => /(^|\/)(fixtures?|testdata)\//.test(path);
