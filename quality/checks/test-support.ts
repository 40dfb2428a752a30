import { hasTestName } from "#syntax";

/** Names that test support often has, and product code sometimes. They never give a file its role. */
const SUPPORT_NAMES = [
  /(^|\/)(testing|e2e|(__)?(fixture|mock)s?(__)?|__(test|spec)s?__)\//,
  /(^|[/._-])(tests?|spec|unittest)[._-][^/]*$|[a-z]Tests?\.\w+$/,
];

/** Whether a file has a test's name, or one that a mock or helper may have. A guess is enough for a static check. */
export const mayBelongToTests = (path: string): boolean =>
  hasTestName(path) || SUPPORT_NAMES.some((name) => name.test(path));
