import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";
import { BaseSequencer } from "vitest/node";

/** Vitest starts with the largest files. The corpus's are tiny and take longest, so they would run on alone at the end. */
class CorpusFirst extends BaseSequencer {
  async sort(files) {
    const isCorpus = ({ moduleId }) => Number(moduleId.includes("/test/corpus/"));
    return (await super.sort(files)).toSorted((a, b) => isCorpus(b) - isCorpus(a));
  }
}

export default defineConfig({
  root: fileURLToPath(new URL("..", import.meta.url)),
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["test/corpus/*/**", "**/node_modules/**"],
    sequence: { sequencer: CorpusFirst },
    setupFiles: ["test/support/setup.ts"],
    env: { FORGE_TEST_QUICK_START: "1" },
    reporters: ["default", "./test/support/summary.ts"],
    // Deadlines here only end a hung test. No test asserts a time.
    testTimeout: 600_000,
    hookTimeout: 600_000,
    maxWorkers: Number(process.env.FORGE_TEST_WORKERS) || "100%",
    // Tests import the built package, as users do. Node loads it once, untransformed.
    server: { deps: { external: [/\/dist\//] } },
  },
});
