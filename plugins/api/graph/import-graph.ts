import { posix } from "node:path";
import type { Reading, Role, Tree } from "forge-agent";
import { indexSources, type SourceIndex } from "./index-sources.js";
import { indexBy } from "./paths.js";

/** Tests in these can start any program of the project. */
const SCRIPTS = [".sh", ".bash", ".bats", ".feature", ".txtar"];

/** One tree's source files, what each declares, and which imports which. */
export class ImportGraph {
  readonly outlines: SourceIndex["outlines"];
  private readonly links: SourceIndex["links"];
  private readonly users: (path: string) => string[];
  private possibleUsers?: (path: string) => string[];

  constructor(
    readonly tree: Tree,
    { outlines, links }: SourceIndex,
    readonly roleOf: (path: string) => Role,
  ) {
    this.outlines = outlines;
    this.links = links;
    this.users = indexBy(links.keys(), (path) => this.importsOf(path));
  }

  isTest(path: string): boolean {
    return this.roleOf(path) === "test";
  }

  importsOf(path: string): string[] {
    return this.links.get(path)?.uses ?? [];
  }

  importersOf(path: string): string[] {
    return this.users(path);
  }

  /** The files that import any of `paths`, directly or through others, nearest first. */
  dependentsOf(paths: readonly string[]): string[] {
    return closure(paths, this.users).filter((path) => !paths.includes(path));
  }

  /** The files that any of `paths` imports, directly or through others, nearest first. */
  dependenciesOf(paths: readonly string[]): string[] {
    return closure(paths, (path) => this.importsOf(path)).filter((path) => !paths.includes(path));
  }

  /** Tests in a language that the graph doesn't read. They may reach anything. */
  get scriptedTests(): string[] {
    return this.tree.paths.filter((path) => SCRIPTS.includes(posix.extname(path)) && this.isTest(path));
  }

  /** The test files that import any of `paths`, directly or through others, nearest first. */
  testsImporting(paths: readonly string[]): string[] {
    return closure(paths, this.users).filter((path) => this.holdsTests(path));
  }

  /** The source files with tests that may run any of `paths`, those that start programs or load by name included. */
  testsThatMayRun(paths: readonly string[]): string[] {
    const unbounded = [...this.outlines].flatMap(([path, { loadsAnything, startsPrograms }]) =>
      loadsAnything || this.links.get(path)?.hasUnresolvedImport || (startsPrograms && this.roleOf(path) !== "code")
        ? path
        : [],
    );
    return this.testsAbove([...paths, ...unbounded]).sort();
  }

  /**
   * The files with tests that can run any of `paths`. It errs toward more, and is undefined if it can't tell: for
   * what is not source, and for a file that no test is seen to reach, as a framework may still load it.
   */
  testsReaching(paths: readonly string[]): string[] | undefined {
    const isUnknown = (path: string) => !this.outlines.has(path) || this.testsAbove([path]).length === 0;
    return paths.some(isUnknown) || this.scriptedTests.length > 0 ? undefined : this.testsThatMayRun(paths);
  }

  private holdsTests(path: string): boolean {
    return this.isTest(path) || this.outlines.get(path)?.hasInlineTests === true;
  }

  private testsAbove(paths: readonly string[]): string[] {
    this.possibleUsers ??= indexBy(this.links.keys(), (path) => [
      ...this.importsOf(path),
      ...(this.links.get(path)?.mayUse ?? []),
    ]);
    return closure(paths, this.possibleUsers).filter((path) => this.holdsTests(path));
  }
}

/** Parses a tree's source files, and resolves their imports. */
export const readImportGraph = async (
  tree: Tree,
  roleOf: (path: string) => Role,
  reading: Reading,
): Promise<ImportGraph> => new ImportGraph(tree, await indexSources(tree, reading), roleOf);

function closure(from: readonly string[], next: (path: string) => string[]): string[] {
  const seen = new Set(from);
  for (const path of seen) for (const other of next(path)) seen.add(other);
  return [...seen];
}
