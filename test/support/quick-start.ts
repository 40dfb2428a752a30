import { spawnSync } from "node:child_process";

const FIND_PACKAGES = ["grep", "--quiet", "--untracked", "-i", "dependencies", "--", ":/*package.json"];

/** Node's flags and variables for the many short runs of the tests. Benchmarks get none, so they run as users do. */
export function quickStart(cwd) {
  if (!process.env.FORGE_TEST_QUICK_START) return { flags: [], variables: {} };
  // Extra certificates slow down each start of Node, and only a project that installs packages needs them.
  const skipsCertificates = process.env.NODE_EXTRA_CA_CERTS && spawnSync("git", FIND_PACKAGES, { cwd }).status === 1;
  return {
    // A run ends before optimised code pays for itself.
    flags: ["--no-opt", "--min-semi-space-size=16"],
    variables: skipsCertificates ? { NODE_EXTRA_CA_CERTS: undefined } : {},
  };
}
