import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

export default defineConfig({
  root: fileURLToPath(new URL("..", import.meta.url)),
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["test/corpus/*/**", "**/node_modules/**"],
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
