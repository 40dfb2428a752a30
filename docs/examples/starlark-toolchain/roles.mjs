export const isTestFile = (path) => path.endsWith("_test.star");

/** @type {import("forge-agent").Toolchain["roleOf"]} */
export function roleOf(path) {
  if (isTestFile(path)) return "test";
  return path.endsWith(".star") ? "code" : "other";
}
