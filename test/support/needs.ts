// A test that can't run here is skipped, and its name says what it needs. It never just vanishes.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { describe, test } from "vitest";

/** The need of a test that is too slow for CI, or that installs much from a registry. */
export const SLOW = "FORGE_CORPUS=all";

const succeeds = (...command) => spawnSync("sh", ["-c", ...command]).status === 0;
const moduleFolders = createRequire(import.meta.url).resolve.paths("nodegit");

/** GitHub's OpenAPI description. Its package takes 400 MB, so it is no dependency. */
export const OPENAPI = "@octokit/openapi";
export const GITHUB_DESCRIPTION = moduleFolders
  .map((folder) => join(folder, OPENAPI, "generated/api.github.com.json"))
  .find(existsSync);

/** The needs that are more than a program on PATH. */
const CONDITIONS = {
  [SLOW]: () => process.env.FORGE_CORPUS === "all",
  linux: () => process.platform === "linux",
  root: () => process.getuid?.() === 0,
  nodegit: () => moduleFolders.some((folder) => existsSync(join(folder, "nodegit"))),
  [OPENAPI]: () => GITHUB_DESCRIPTION !== undefined,
  // It is often installed where it can't work: in a container, or as root inside its own sandbox.
  bwrap: () => succeeds("bwrap --unshare-user --unshare-pid --ro-bind / / --proc /proc true"),
};

const known = new Map();

export function hasTool(need) {
  if (!known.has(need)) known.set(need, CONDITIONS[need]?.() ?? succeeds('command -v "$0"', need));
  return known.get(need);
}

const gated =
  (declare) =>
  (...needs) => {
    const missing = needs.filter((need) => !hasTool(need));
    return (name, body) =>
      missing.length > 0 ? declare.skip(`${name} (needs ${missing.join(", ")})`, body) : declare(name, body);
  };

/** `testWith("go", SLOW)(name, body)` is `test`, or a skipped one whose name says what is missing. */
export const testWith = gated(test);

/** The same for a group of tests. */
export const describeWith = gated(describe);
