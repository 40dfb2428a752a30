import { relative } from "node:path";
import { beforeEach } from "vitest";
import { hasTool, SLOW } from "./needs.ts";
import { ROOT } from "./project.ts";

/** Each of these takes minutes. To keep CI within its time, only a file's first few tests run by default. */
const SLOW_FILES = [
  "e2e/slow-suites",
  "plugins/agents/team",
  "plugins/context/commands",
  "plugins/executors/temporal",
  "plugins/isolation/docker",
  "plugins/oversight/oversight",
  "plugins/serving/deploy",
  "plugins/serving/preview",
  "plugins/workers/external/runner",
  "quality/modules/review",
  "studio/bench",
  "studio/plugin-commands",
  "studio/sdk-examples",
].map((name) => `test/${name}.test.ts`);
const RUN_BY_DEFAULT = 2;

export function skipSlowTests() {
  let started = 0;
  beforeEach(({ task, skip }) => {
    const isSlow = SLOW_FILES.includes(relative(ROOT, task.file.filepath)) && ++started > RUN_BY_DEFAULT;
    skip(isSlow && !hasTool(SLOW), `needs ${SLOW}`);
  });
}
