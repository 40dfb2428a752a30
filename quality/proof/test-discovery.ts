import { extname } from "node:path";
import { type Examination, finding, type Plugin } from "forge-agent";
import { changedPaths } from "#kernel";
import { noteOldFailures } from "./shared/partly-broken.js";

const TEST_SUPPORT = /data\/|fixture|example|snapshot|mock|util|helper|support|setup|__init__/i;
const MESSAGE =
  "This looks like a test, yet no test ran, so nothing was shown. Set project.commands.test to what runs it.";

/** Returns one of the base's test files in the language of the changed code. */
export function findTestFile({ change, toolchain }: Pick<Examination, "change" | "toolchain">): string | undefined {
  const extensions = new Set(changedPaths(change, toolchain, "code").map((path) => extname(path)));
  const isTest = (path: string) => toolchain.roleOf(path) === "test" && !TEST_SUPPORT.test(path);
  return change.base.paths.find((path) => extensions.has(extname(path)) && change.base.size(path) && isTest(path));
}

export default {
  name: "proof-test-discovery",
  apiVersion: 1,
  description:
    "Notes the tests that already fail. If none ran, tells a project with no tests from a command that finds none.",
  required: true,
  apply(forge) {
    forge.hooks.examine.tapPromise("proof-test-discovery", async (examination) => {
      const results = await examination.results();
      if (!results) return undefined;
      if (results.head.tests.length > 0) return { findings: noteOldFailures(results.comparison.preexisting) };
      const file = findTestFile(examination);
      return file
        ? { findings: [finding("nothing_shown", "unknown", MESSAGE, { file })] }
        : { not_checked: [{ what: "tests", why: "the project has none" }] };
    });
  },
} satisfies Plugin;
