import { relative } from "node:path";
import type { Reporter, TestCase, TestModule, Vitest } from "vitest/node";

const NEEDS = /\(needs [^()]+\)/g;

function reasonOf(test: TestCase): string {
  const note = test.result().note;
  return note ? `(${note})` : (test.fullName.match(NEEDS)?.join(" ") ?? "(no reason given)");
}

/** Lines that name a file's skipped tests, under their reasons. A corpus has hundreds, so those are only counted. */
function describeSkipped(path: string, skipped: TestCase[]): string[] {
  return [...new Set(skipped.map(reasonOf))].flatMap((reason) => {
    const tests = skipped.filter((test) => reasonOf(test) === reason);
    const names = tests.map(({ fullName }) => `    ${fullName.replace(NEEDS, "").replace(/ +/g, " ").trim()}`);
    return [`  ${path}: ${tests.length} skipped ${reason}`, ...(path.startsWith("test/corpus/") ? [] : names)];
  });
}

/** Ends a run with what it skipped and why, and then one line of totals. */
export default class Summary implements Reporter {
  private vitest: Vitest;

  onInit(vitest: Vitest) {
    this.vitest = vitest;
  }

  onTestRunEnd(modules: readonly TestModule[]) {
    const { config, logger } = this.vitest;
    // Under `-t`, every other test counts as skipped.
    if (config.testNamePattern) return;
    const files = modules.toSorted((a, b) => a.moduleId.localeCompare(b.moduleId));
    const lines = files.flatMap(({ moduleId, children }) =>
      describeSkipped(relative(config.root, moduleId), [...children.allTests("skipped")]),
    );
    if (lines.length > 0) logger.log(["Skipped:", ...lines, ""].join("\n"));
    const count = (state) => modules.flatMap(({ children }) => [...children.allTests(state)]).length;
    // A file that doesn't load, or whose hook throws, has failed with no failed test.
    const broken = modules.filter((one) => !one.ok() && [...one.children.allTests("failed")].length === 0).length;
    logger.log(`${count("passed")} passed, ${count("failed") + broken} failed, ${count("skipped")} skipped`);
  }
}
