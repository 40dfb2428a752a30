import type { Reading, Tree } from "forge-agent";
import type { ImportGraph } from "#graph";
import { readImportGraph } from "#graph";
import { allLanguages, languageOf } from "../syntax.js";
import type { Dialect, EntryPoint } from "./dialect.js";
import { subjectOf, supportOf, TESTS, TOOLING, type Unit } from "./name-hints.js";
import type { RunTask } from "./pool-tasks.js";

/** Answers, for one tree, who uses a file. */
export class FileUsage {
  private graph?: Promise<ImportGraph>;
  private entryPoints?: Promise<EntryPoint[]>;

  constructor(
    private readonly tree: Tree,
    private readonly dialect: Dialect,
    private readonly runTask: RunTask,
    private readonly reading: Reading,
  ) {}

  private read(): Promise<ImportGraph> {
    this.graph ??= readImportGraph(this.tree, this.dialect.roleOf, this.reading);
    return this.graph;
  }

  async readImports(path: string): Promise<string[]> {
    return (await this.read()).outlines.get(path)?.imports.map(({ from }) => from) ?? [];
  }

  async isNamedByTest({ name }: Unit): Promise<boolean> {
    const setupFiles = allLanguages().flatMap(({ testSetupFiles = [] }) => testSetupFiles);
    const isTests = (path: string) =>
      this.dialect.roleOf(path) === "test" || setupFiles.some((file) => path.endsWith(file));
    const tests = this.tree.paths.filter((path) => languageOf(path) && isTests(path));
    return (await this.tree.readAll(tests)).some((text) => text?.includes(name));
  }

  async findImporters(unit: Unit): Promise<string[]> {
    const graph = await this.read();
    return this.tree.paths.filter(unit.holds).flatMap((path) => graph.importersOf(path));
  }

  /** A manifest inside the unit doesn't count: a fixture may be a whole package. */
  async isPublished({ holds }: Unit): Promise<boolean> {
    this.entryPoints ??= this.dialect.entryPoints?.(this.tree);
    return (await this.entryPoints)?.some(({ manifest, path }) => holds(path) && !holds(manifest)) ?? false;
  }

  /** Whether the product exports or imports the unit, or has a path with one of `names` in it. Its inline tests don't count. */
  async isUsedByProduct(unit: Unit, names: string[]): Promise<boolean> {
    if (await this.isPublished(unit)) return true;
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
    const importers = new Set(hasSource ? await this.findImporters(unit) : []);
    const users = product.flatMap((path, index) => {
      const text = texts[index] ?? "";
      const imports = importers.has(path);
      return imports || names.some((name) => text.includes(name)) ? { path, text, imports } : [];
    });
    return users.length > 0 && this.runTask("usedByProduct", { users, module: unit.name, names }, this.reading);
  }

  /** Code that has its own tests is product code, even if only tests use it. */
  isTested({ name, holds }: Unit): boolean {
    const isTest = (path: string) => languageOf(path) && this.dialect.roleOf(path) === "test";
    return (
      !TESTS.test(name) && this.tree.paths.some((path) => isTest(path) && (holds(path) || subjectOf(path) === name))
    );
  }
}
