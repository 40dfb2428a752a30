import { posix } from "node:path";
import type { Commands, Role, Tree } from "forge-agent";
import { foldersWith, outermost } from "forge-agent/kit";

export type BuildTool = "mvn" | "gradle";

const GRADLE_FILES = ["settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts"];
const TEST_SOURCE_SET = /(^|\/)src\/(test|it|tests|test[A-Z-][\w-]*|[a-z][\w-]*(Test|-test)s?)\//;
const TEST_FOLDER = /(^|\/)tests?\//;
const BUILD_FILE =
  /(^|\/)(pom\.xml|mvnw(\.cmd)?|gradlew(\.bat)?|gradle\.properties|[^/]+\.gradle(\.kts)?)$|(^|\/)(\.mvn|buildSrc|build-logic|gradle\/wrapper)\//;
const LOCK = /(^|\/)([^/]*\.lockfile|[^/]+\.versions\.toml|verification-metadata\.xml)$/;
export const SOURCE = /\.(java|kt|groovy|scala)$/;

export function roleOf(path: string): Role {
  if (TEST_SOURCE_SET.test(path)) return "test";
  if (BUILD_FILE.test(path)) return "runner";
  if (LOCK.test(path)) return "lock";
  // These configure JUnit from anywhere on the class path.
  if (/(^|\/)(junit-platform\.properties|META-INF\/services\/org\.junit\.[^/]+)$/.test(path)) return "test";
  if (/(^|\/)src\/main\//.test(path)) return "code";
  if (!SOURCE.test(path)) return "other";
  return TEST_FOLDER.test(path) ? "test" : "code";
}

/** Modules are built with the project that holds them. The Android half of another kind of app is not a project. */
export const detect = async (tree: Tree): Promise<string[]> =>
  outermost(foldersWith(tree, "pom.xml", ...GRADLE_FILES)).filter(
    (folder) => folder === "." || !tree.within(folder).paths.some((path) => path.endsWith("/AndroidManifest.xml")),
  );

export async function commands(tree: Tree): Promise<Commands> {
  if (tree.has("pom.xml")) return { test: `${tree.has("mvnw") ? "./mvnw" : "mvn"} test` };
  return GRADLE_FILES.some(tree.has) ? { test: `${tree.has("gradlew") ? "./gradlew" : "gradle"} test` } : {};
}

/** The folders that have a build file of their own, innermost first. The top is always last. */
export function modulesOf(tree: Tree): string[] {
  const folders = tree.paths
    .filter((path) => ["pom.xml", ...GRADLE_FILES].includes(posix.basename(path)) && roleOf(path) === "runner")
    .map(posix.dirname);
  return [...new Set(folders.filter((folder) => folder !== ".").sort((a, b) => b.length - a.length)), "."];
}

export const moduleOf = (modules: readonly string[], path: string): string =>
  modules.find((module) => path.startsWith(`${module}/`)) ?? ".";
