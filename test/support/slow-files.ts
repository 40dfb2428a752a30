import { relative } from "node:path";
import { beforeEach } from "vitest";
import { hasTool, SLOW } from "./needs.ts";
import { ROOT } from "./project.ts";

const toPath = (name) => `test/${name}.test.ts`;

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
].map(toPath);
const RUN_BY_DEFAULT = 2;

/** These take many variants of one story through the whole engine. Every other test runs by default. */
const SAMPLED_FILES = ["e2e/changed-tests", "e2e/chaos", "e2e/epic-state", "e2e/retries", "plugins/agents/intake"].map(
  toPath,
);

export function skipSlowTests() {
  let started = 0;
  beforeEach(({ task, skip }) => {
    const file = relative(ROOT, task.file.filepath);
    started++;
    const isSlow = SLOW_FILES.includes(file)
      ? started > RUN_BY_DEFAULT
      : SAMPLED_FILES.includes(file) && started % 2 === 0;
    skip(isSlow && !hasTool(SLOW), `needs ${SLOW}`);
  });
}
