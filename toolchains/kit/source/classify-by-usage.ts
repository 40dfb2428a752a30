// A name alone can mislead: `fixtures/` may hold test data or product data, and `ab_test.py` may not be a test.

import { posix } from "node:path";
import type { Change, FileChange, Reading, Role } from "forge-agent";
import { allLanguages, languageOf } from "../syntax.js";
import type { Dialect } from "./dialect.js";
import { FileUsage } from "./file-usage.js";
import {
  fileUnit,
  isClearlyTestFile,
  mayBeData,
  mayBePublic,
  supportOf,
  TESTS,
  type Unit,
  unitOf,
} from "./name-hints.js";
import type { RunTask } from "./pool-tasks.js";
import { type Roles, withRoles } from "./roles.js";

/** The changed files whose use shows a different role than their name does, for each run that mixes base and head. */
export interface RoleOverrides {
  originalTests: Roles;
  testsOnBase: Roles;
}

/** `likely`: probably a test helper, but it could be product code that only tests use. */
type Classification = Role | "likely" | undefined;
type UsageLookup = (unit: Unit) => FileUsage;

/** Products use Node's `assert` too, so it counts only in a file with such a name. */
const ASSERTING = /assert|expect|helper|verify/i;

/** A file that is named like a test and holds none is the product's if the product uses it. */
async function judgeNamedTest(dialect: Dialect, path: string, usersOf: UsageLookup): Promise<Classification> {
  const unit = unitOf(path, (_, sample) => dialect.roleOf(sample) === "test");
  const names = languageOf(path) ? [] : [`${unit?.name}/${posix.basename(path)}`];
  if (!unit || !(await usersOf(unit).isUsedByProduct(unit, names))) return undefined;
  return languageOf(path) ? "code" : "other";
}

async function judgeNamedSupport(path: string, unit: Unit, users: FileUsage): Promise<Classification> {
  // Django's `loaddata` finds a fixtures folder without naming it.
  const names = TESTS.test(unit.name) ? [] : [unit.name, ...(unit.name === "fixtures" ? ["loaddata"] : [])];
  if (users.isTested(unit) || (await users.isUsedByProduct(unit, names))) return undefined;
  if (mayBePublic(path, unit)) return "likely";
  return TESTS.test(unit.name) || (await users.isNamedByTest(unit)) ? "test" : "likely";
}

/**
 * Classifies an existing file with an ordinary name. It is likely a test's if only tests use it, and it is data or
 * imports a test library.
 */
async function judgeUnnamed(dialect: Dialect, { path, before }: FileChange, users: FileUsage): Promise<Classification> {
  const unit = fileUnit(path);
  if (mayBeData(path)) {
    const { dir, name } = posix.parse(path);
    const names = [name, posix.basename(dir)].filter(Boolean);
    return (await users.isNamedByTest(unit)) && !(await users.isUsedByProduct(unit, names)) ? "likely" : undefined;
  }
  const known = allLanguages().flatMap(({ testLibraries = [] }) => testLibraries);
  const libraries = [...known, ...(ASSERTING.test(unit.name) ? ["assert"] : [])];
  // Read the graph only if the file mentions a test library.
  const mentioned = libraries.filter((library) => languageOf(path) && new RegExp(`${library}\\b`).test(before ?? ""));
  if (mentioned.length === 0 || users.isTested(unit)) return undefined;
  const imports = (await users.readImports(path)).map((from) => `/${from.replace(/[:.]/g, "/")}/`);
  const importers = await users.findImporters(unit);
  if (await users.isPublished(unit)) return undefined;
  const asserts = mentioned.some((library) => imports.some((from) => from.includes(`/${library}/`)));
  return asserts && importers.length > 0 && importers.every((one) => dialect.roleOf(one) === "test")
    ? "likely"
    : undefined;
}

/**
 * Corrects the roles of changed files by how they are used. The base decides for any file or folder that it has, so a
 * change can't turn a test helper into product code.
 */
export async function classifyByUsage(
  dialect: Dialect,
  change: Change,
  runTask: RunTask,
  reading: Reading,
): Promise<RoleOverrides> {
  const base = new FileUsage(change.base, dialect, runTask, reading);
  const head = new FileUsage(change.head, dialect, runTask, reading);
  const usersOf = (unit: Unit) => (change.base.paths.some(unit.holds) ? base : head);
  const ambiguous = await findAmbiguous(dialect, change, base);
  const sources = ambiguous.filter(({ path }) => languageOf(path) && dialect.roleOf(path) !== "other");
  const patterns = (sources.length > 0 && (await dialect.testPatterns?.(change.base))) || [];
  const withTests = sources.length > 0 ? await runTask("findTestFiles", { files: sources, patterns }, reading) : [];

  const judge = async (file: FileChange): Promise<Classification> => {
    const { path } = file;
    const own = fileUnit(path);
    const support = supportOf(path);
    const hasTests = withTests.includes(path);
    if (dialect.roleOf(path) === "test") return hasTests ? undefined : judgeNamedTest(dialect, path, usersOf);
    if (hasTests && (await usersOf(own).findImporters(own)).length === 0) return "test";
    if (support) return judgeNamedSupport(path, support, usersOf(support));
    return change.base.has(path) ? judgeUnnamed(dialect, file, base) : undefined;
  };
  const roles = new Map<string, Role>();
  const likely: string[] = [];
  for (const file of ambiguous) {
    const classification = await judge(file);
    if (classification === "likely") likely.push(file.path);
    else if (classification) roles.set(file.path, classification);
  }
  return overridesFor(dialect, change, roles, likely);
}

/** The changed files whose name doesn't settle their role. */
async function findAmbiguous(dialect: Dialect, change: Change, base: FileUsage): Promise<FileChange[]> {
  const isAmbiguous = async (path: string) => {
    const role = dialect.roleOf(path);
    if (role !== "test") return role === "code" || role === "other";
    const support = supportOf(path);
    return !isClearlyTestFile(path) || (support && !TESTS.test(support.name) && (await base.isPublished(support)));
  };
  const ambiguous: FileChange[] = [];
  for (const file of change.files) if (await isAmbiguous(file.path)) ambiguous.push(file);
  return ambiguous;
}

/** Decides which corrections each run gets. `likely` are the files that are probably test helpers. */
function overridesFor(dialect: Dialect, change: Change, roles: Roles, likely: string[]): RoleOverrides {
  const { roleOf } = withRoles(dialect, roles);
  const hasCode = change.files.some(({ path }) => roleOf(path) === "code" && !likely.includes(path));
  const editsTests = change.files.some(
    ({ path, churn, changedLines }) => roleOf(path) === "test" && churn > changedLines.length,
  );
  // Restoring product code along with the tests would hide an edit to those tests.
  const restored = hasCode && !editsTests ? likely : [];
  return {
    originalTests: new Map([...roles, ...restored.map((path) => [path, "test"] as const)]),
    // If no code changed, a file that only looks like test data is the change under test.
    testsOnBase: new Map([...roles].filter(([, role]) => hasCode || role !== "test")),
  };
}
