// A name alone can mislead: `fixtures/` may be the tests' data or the product's, and `ab_test.py` may be no test.
import { posix } from "node:path";
import type { Change, Reading, Role, Tree } from "forge-agent";
import { type CodeGraph, readGraph } from "../graph/index.js";
import { languageOf } from "../syntax.js";
import type { Dialect } from "./dialect.js";
import type { Perform } from "./tasks.js";

export type Roles = ReadonlyMap<string, Role>;

export const withRoles = (dialect: Dialect, roles?: Roles): Dialect => ({
  ...dialect,
  roleOf: (path) => roles?.get(path) ?? dialect.roleOf(path),
});

const TESTS = /^(tests?|__\w+__)$/i;
const SUPPORT =
  /^(fixtures?|testing|assertions|matchers|test(ing)?[-_.]?(data|utils?|helpers?|support|fixtures?|resources|files|cases|lib))$/i;
const DATA =
  /(^|[._-])(fixtures?|goldens?|expected|want|approved|baselines?|snap(shots?)?|(test)?(cases|vectors))([._-]|$)/i;
/** What uses the tests' helpers without making them the product's. */
const TOOLING = /(^|\/)(scripts?|tools?|docs?|examples?|bench(es|marks?)?|\.[^/]+)\/|\.(stories|config|bench)\.\w+$/;

/** The file or folder whose name suggests a role. All that is in a folder shares its role. */
interface Unit {
  name: string;
  holds(path: string): boolean;
}

/** The outermost folder of a path, or else its file, that `suggests` a role. */
function unitOf(path: string, suggests: (name: string, sample: string) => boolean): Unit | undefined {
  const { dir, base, name, ext } = posix.parse(path);
  const folders = dir.split("/").filter(Boolean);
  for (const [index, folder] of folders.entries()) {
    const prefix = `${folders.slice(0, index + 1).join("/")}/`;
    if (suggests(folder, `${prefix}any${ext}`)) return { name: folder, holds: (other) => other.startsWith(prefix) };
  }
  const own = languageOf(path) ? name : base;
  return suggests(own, path) ? { name: own, holds: (other) => other === path } : undefined;
}

/** The unit that makes a file look like a helper or data of the tests. */
const supportOf = (path: string): Unit | undefined =>
  /(^|\/)src\/main\//.test(path)
    ? undefined
    : unitOf(path, (name) => /^tests?$/i.test(name) || SUPPORT.test(name) || (!languageOf(path) && DATA.test(name)));

/** Whether a test file's name leaves no doubt. */
const isPlainlyTests = (path: string) =>
  /\.(snap|golden)$/.test(path) || unitOf(path, (name) => TESTS.test(name) || SUPPORT.test(name)) !== undefined;

const subjectOf = (test: string) => posix.parse(test).name.replace(/^test[_-]?|[._-]?(test|spec)s?$/gi, "");

/** Answers, for one tree, who uses a file. */
class Usage {
  private graph?: Promise<CodeGraph>;

  constructor(
    readonly tree: Tree,
    private readonly dialect: Dialect,
    private readonly perform: Perform,
    private readonly reading: Reading,
  ) {}

  async importersOf(unit: Unit): Promise<string[]> {
    this.graph ??= readGraph(this.tree, this.dialect.roleOf, this.reading);
    const graph = await this.graph;
    return this.tree.paths.filter(unit.holds).flatMap((path) => graph.importersOf(path));
  }

  /** Whether the product imports the unit, or has a path with one of `names` in it. Its inline tests don't count. */
  async servesProduct(unit: Unit, names: string[]): Promise<boolean> {
    const { tree, dialect } = this;
    const product = tree.paths.filter(
      (path) =>
        languageOf(path) &&
        dialect.roleOf(path) === "code" &&
        !unit.holds(path) &&
        !TOOLING.test(path) &&
        !supportOf(path),
    );
    const texts = await tree.readAll(product);
    const hasSource = tree.paths.some((path) => unit.holds(path) && languageOf(path));
    const importers = new Set(hasSource ? await this.importersOf(unit) : []);
    const users = product.flatMap((path, index) => {
      const [text, imports] = [texts[index] ?? "", importers.has(path)];
      return imports || names.some((name) => text.includes(name)) ? { path, text, imports } : [];
    });
    return users.length > 0 && this.perform("usedByProduct", { users, module: unit.name, names }, this.reading);
  }

  /** What has tests of its own is a product, even if only they use it. */
  isTested({ name, holds }: Unit): boolean {
    const isTest = (path: string) => languageOf(path) && this.dialect.roleOf(path) === "test";
    return (
      !TESTS.test(name) && this.tree.paths.some((path) => isTest(path) && (holds(path) || subjectOf(path) === name))
    );
  }
}

/** The changed files whose use shows another role than their name does. The base decides wherever it can. */
export async function recast(dialect: Dialect, change: Change, perform: Perform, reading: Reading): Promise<Roles> {
  const [base, head] = [change.base, change.head].map((tree) => new Usage(tree, dialect, perform, reading)) as [
    Usage,
    Usage,
  ];
  const usageOf = (unit: Unit) => (change.base.paths.some(unit.holds) ? base : head);
  const doubtful = change.files.filter(({ path }) => {
    const role = dialect.roleOf(path);
    return role === "test" ? !isPlainlyTests(path) : role === "code" || role === "other";
  });
  const sources = doubtful.filter(({ path }) => languageOf(path) && dialect.roleOf(path) !== "other");
  const patterns = (sources.length > 0 && (await dialect.testPatterns?.(change.base))) || [];
  const withTests = sources.length > 0 ? await perform("holdingTests", { files: sources, patterns }, reading) : [];

  const roleByUse = async (path: string): Promise<Role | undefined> => {
    if (dialect.roleOf(path) === "test") {
      const unit = unitOf(path, (_, sample) => dialect.roleOf(sample) === "test");
      if (!unit || withTests.includes(path)) return undefined;
      const names = languageOf(path) ? [] : [`${unit.name}/${posix.basename(path)}`];
      if (!(await usageOf(unit).servesProduct(unit, names))) return undefined;
      return languageOf(path) ? "code" : "other";
    }
    if (withTests.includes(path)) {
      const unit = { name: path, holds: (other: string) => other === path };
      if ((await usageOf(unit).importersOf(unit)).length === 0) return "test";
    }
    const unit = supportOf(path);
    if (!unit || usageOf(unit).isTested(unit)) return undefined;
    // Django's `loaddata` finds a fixtures folder without naming it.
    const names = TESTS.test(unit.name) ? [] : [unit.name, ...(unit.name === "fixtures" ? ["loaddata"] : [])];
    return (await usageOf(unit).servesProduct(unit, names)) ? undefined : "test";
  };
  const roles = new Map<string, Role>();
  for (const { path } of doubtful) {
    const role = await roleByUse(path);
    if (role) roles.set(path, role);
  }
  return roles;
}
