import { defineConfig } from "vitest/config";
import base from "../vitest.config.ts";

/** Benchmarks borrow the tests' fixtures, and run one at a time: npm run bench -- NAME */
export default defineConfig({
  ...base,
  test: {
    ...base.test,
    include: ["test/bench/*.measure.ts"],
    env: {},
    maxWorkers: 1,
    testTimeout: 0,
    disableConsoleIntercept: true,
  },
});
