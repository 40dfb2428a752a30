import { posix } from "node:path";
import type { Role } from "forge-agent";

export const SOURCE = /\.[cm]?[jt]sx?$/;
export const LOCK_FILES = [
  "package-lock.json",
  "npm-shrinkwrap.json",
  "pnpm-lock.yaml",
  "yarn.lock",
  "bun.lock",
  "bun.lockb",
];

/** What compiles or resolves the product too, and so stays the head's under the original tests. */
export const BUILD_CONFIG =
  /^([jt]sconfig(\..+)?\.json|babel\.config\..+|\.babelrc(\..+)?|\.swcrc|pnpm-workspace\.yaml|\.yarnrc(\.yml)?|\.pnpmfile\.cjs)$/;
const RUNNER_CONFIG =
  /^(package\.json|(vitest|vite|jest|ava|karma)([.-].+)?\.(config|conf|workspace|projects|preset)(\..+)?\.\w+|\.(mocharc|c8rc|nycrc|taprc|npmrc)(\..+)?|mocha\.opts|(turbo|nx|project|lerna|node\.config)\.json|bunfig\.toml)$/;
const TEST_FOLDER = /(^|\/)(tests?|specs?|e2e|test-d|__(tests?|mocks|snapshots|fixtures)__)\//;
const TEST_NAME = /^(tests?|test[-_.].+|.+[._-](test|test-d)|.+\.(spec|e2e-spec))\.[cm]?[jt]sx?$/;
const TEST_SUPPORT = /^(setup-?tests?|(jest|vitest|mocha|tests?)[.-]?setup.*)\.[cm]?[jt]sx?$|\.snap(shot)?$/i;

export function roleOf(path: string): Role {
  const name = posix.basename(path);
  const isFixture = /(^|\/)(__)?fixtures?(__)?\//.test(path) && TEST_FOLDER.test(path);
  if (isFixture) return "test";
  if (LOCK_FILES.includes(name)) return "lock";
  if (RUNNER_CONFIG.test(name) || BUILD_CONFIG.test(name)) return "runner";
  if (TEST_FOLDER.test(path) || TEST_NAME.test(name) || TEST_SUPPORT.test(name)) return "test";
  return SOURCE.test(name) || /\.(vue|svelte|astro)$/.test(name) ? "code" : "other";
}

export const isTestSource = (path: string): boolean => SOURCE.test(path) && roleOf(path) === "test";
