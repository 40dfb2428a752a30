import { posix } from "node:path";
import type { Role, Tree } from "forge-agent";
import type { Links } from "./dialect.js";
import type { Outline } from "./outline.js";
import { indexBy } from "./paths.js";

/** Tests in these can start any program of the project. */
const SCRIPTS = [".sh", ".bash", ".bats", ".feature", ".txtar"];

/** One tree's source files, what each declares, and which uses which. A package is a folder. */
export class CodeGraph {
  private readonly users: (path: string) => string[];
  private possibleUsers?: (path: string) => string[];

  constructor(
    readonly tree: Tree,
    readonly outlines: ReadonlyMap<string, Outline>,
    private readonly links: ReadonlyMap<string, Links>,
    readonly roleOf: (path: string) => Role,
  ) {
    this.users = indexBy(links.keys(), (path) => this.importsOf(path));
  }

  /** The source files that are not tests. */
  get code(): string[] {
    return [...this.outlines.keys()].filter((path) => !this.isTest(path));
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

  /** Each package of the product, with its files and the packages that they import. */
  packages(): Map<string, { files: string[]; imports: string[] }> {
    const { code } = this;
    const filesIn = indexBy(code, (path) => [posix.dirname(path)]);
    return new Map(
      [...new Set(code.map(posix.dirname))].map((folder) => {
        const imported = filesIn(folder).flatMap((path) => this.importsOf(path).map(posix.dirname));
        return [folder, { files: filesIn(folder), imports: [...new Set(imported)].filter((one) => one !== folder) }];
      }),
    );
  }

  /**
   * The files with tests that can run any of `paths`. It errs toward more, and is undefined where it can't tell: for
   * what is not source, and for a file that no test is seen to reach, as a framework may still load it.
   */
  testsReaching(paths: readonly string[]): string[] | undefined {
    this.possibleUsers ??= indexBy(this.links.keys(), (path) => [
      ...this.importsOf(path),
      ...(this.links.get(path)?.mayUse ?? []),
    ]);
    const { possibleUsers } = this;
    const testsAbove = (from: readonly string[]) =>
      closure(from, possibleUsers).filter((path) => this.isTest(path) || this.outlines.get(path)?.hasInlineTests);
    if (paths.some((path) => !this.outlines.has(path) || testsAbove([path]).length === 0)) return undefined;
    if (this.tree.paths.some((path) => SCRIPTS.includes(posix.extname(path)) && this.isTest(path))) return undefined;
    const unbounded = [...this.outlines].flatMap(([path, { loadsAnything, startsPrograms }]) =>
      loadsAnything || this.links.get(path)?.isLost || (startsPrograms && this.roleOf(path) !== "code") ? path : [],
    );
    return testsAbove([...paths, ...unbounded]).sort();
  }
}

function closure(from: readonly string[], next: (path: string) => string[]): string[] {
  const seen = new Set(from);
  for (const path of seen) for (const other of next(path)) seen.add(other);
  return [...seen];
}
