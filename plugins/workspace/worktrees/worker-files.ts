import { hash } from "node:crypto";
import { existsSync, lstatSync, readFileSync } from "node:fs";
import { lstat, rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { splitNul } from "#kernel";
import type { Checkout } from "./checkout.js";

const withoutSlash = (path: string): string => path.replace(/\/$/, "");

/** Separates the files that the worker wrote from those that set-up and services left in its checkout. */
export class WorkerFiles {
  /**
   * Files that aren't the worker's, each with its fingerprint. One with no fingerprint stays excluded even if it
   * changes.
   */
  readonly excluded: Map<string, string | undefined>;

  constructor(
    private readonly checkout: Checkout,
    excluded: [string, string | undefined][] = [],
  ) {
    this.excluded = new Map(excluded);
  }

  /**
   * Excludes the files that now differ from the tree from later snapshots, until their content changes again. A folder
   * of build output and a service's files change by themselves, so they stay excluded.
   */
  async exclude(leftBy: "set-up" | "services"): Promise<void> {
    const [untracked, ...tracked] = await Promise.all([
      this.untracked(),
      this.checkout.modified(),
      this.checkout.modifiedInSubmodules(),
    ]);
    const loose = new Set(leftBy === "set-up" && untracked.length > 0 ? await this.untracked("--directory") : []);
    const isLoose = (path: string) => loose.has(path) && !path.endsWith("/");
    for (const path of untracked)
      if (!this.excluded.has(path)) this.excluded.set(path, isLoose(path) ? this.readFingerprint(path) : undefined);
    for (const path of tracked.flat()) this.excluded.set(path, this.readFingerprint(path));
  }

  /**
   * Writes a tree of the files that aren't ignored. `.forge/`, `without` and excluded files stay as they are in
   * `start`.
   */
  async snapshot(start: string, without: readonly string[] = []): Promise<string> {
    // Git would record a repository that a worker made as a bare pointer, and none of its files.
    const nested = (await this.untracked()).filter((path) => path.endsWith("/") && !this.isExcluded(path));
    for (const path of nested) await rm(join(this.checkout.root, path, ".git"), { recursive: true });
    if (nested.length > 0) return this.snapshot(start, without);
    await this.addAll();
    await this.withPaths(["update-index", "--add", "--remove", "-z", "--stdin"], await this.listForceAdded(start));
    // By their exact names: a path would also stand for a folder that the worker has put in its place.
    const excluded = new Set([...this.excluded.keys()].filter((path) => this.isExcluded(path)).map(withoutSlash));
    const entries = excluded.size > 0 ? splitNul(await this.checkout.git(["ls-tree", "-rz", start])) : [];
    await this.withPaths(["update-index", "--force-remove", "-z", "--stdin"], [...excluded]);
    const tracked = entries.filter((entry) => excluded.has(entry.slice(entry.indexOf("\t") + 1)));
    await this.withPaths(["update-index", "-z", "--index-info"], tracked);
    await this.checkout.git(["reset", "-q", start, "--", ".forge", ...without]);
    return this.checkout.git(["write-tree"]);
  }

  /** Changed files that no snapshot can hold, because they lie in a submodule. */
  async listSubmoduleEdits(): Promise<string[]> {
    return (await this.checkout.modifiedInSubmodules()).filter((path) => !this.isExcluded(path));
  }

  /** `git add` would run git inside a submodule, under a config that the worker wrote. `update-index` only reads its HEAD. */
  private async addAll(): Promise<void> {
    const submodules = splitNul(await this.checkout.git(["ls-files", "-sz"]))
      .filter((entry) => entry.startsWith("160000 "))
      .map((entry) => entry.slice(entry.indexOf("\t") + 1))
      .filter((path) => existsSync(join(this.checkout.root, path, ".git")));
    const excluded = submodules.map((path) => `:(exclude,literal)${path}`);
    await this.checkout.git(["--no-literal-pathspecs", "add", "--all", "--", ...excluded]);
    await this.withPaths(["update-index", "--remove", "-z", "--stdin"], submodules);
  }

  private isExcluded(path: string): boolean {
    const stamp = this.excluded.get(path);
    return this.excluded.has(path) && (stamp === undefined || stamp === this.readFingerprint(path));
  }

  private readFingerprint(path: string): string {
    const file = join(this.checkout.root, path);
    const stats = existsSync(file) ? lstatSync(file) : undefined;
    return `${stats?.mode} ${stats?.isFile() ? hash("sha256", readFileSync(file)) : stats?.mtimeMs}`;
  }

  /** A repository inside the worktree is listed as its folder, with a closing slash. */
  private untracked(...flags: string[]): Promise<string[]> {
    return this.checkout.git(["ls-files", "-oz", "--exclude-standard", ...flags]).then(splitNul);
  }

  /** Lists the ignored files that the worker added with `git add -f`. Only their names are read from its index. */
  private async listForceAdded(start: string): Promise<string[]> {
    const index = join(this.checkout.root, ".git/index");
    const isFile = await lstat(index).then(
      (stats) => stats.isFile(),
      () => false,
    );
    const ignored = isFile
      ? await this.checkout.git(["ls-files", "-ciz", "--exclude-standard"], { index }).then(splitNul, () => [])
      : [];
    if (ignored.length === 0) return [];
    // Under new rules they may have been added first and ignored after.
    const changed = splitNul(await this.checkout.git(["diff-index", "--cached", "--name-only", "-z", start]));
    return changed.some((path) => basename(path) === ".gitignore") ? [] : ignored;
  }

  private async withPaths(args: string[], paths: readonly string[]): Promise<void> {
    if (paths.length > 0) await this.checkout.git(args, { input: paths.map((path) => `${path}\0`).join("") });
  }
}
