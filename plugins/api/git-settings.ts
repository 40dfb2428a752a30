// What the user's git settings say about filters, hooks and ignored files.

import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { Repository } from "forge-agent";
import { asArguments, type Program, readPrograms, splitNul, tryGit } from "#kernel";

/**
 * Git's arguments for a command that filters an agent's files, as they go into git or come `out` of it.
 * `submodule` is a path in the checkout.
 */
export async function filterArguments(repository: Repository, way: "in" | "out", submodule = ""): Promise<string[]> {
  const cwd = join(repository.root, submodule);
  // LFS takes a file's size from the folder that it starts in. On the way in, it reads nothing else there.
  const filters = (await readPrograms({ cwd })).filter(
    ({ section, name }) => section === "filter" && !(name === "lfs" && way === "in"),
  );
  const inUse = new Set(["lfs"]);
  for (const name of new Set(filters.map((filter) => filter.name))) {
    if (inUse.has(name)) continue;
    const listing = ["--no-literal-pathspecs", "ls-files", "--", `:(attr:filter=${name})`];
    if ((await tryGit(listing, { cwd })).stdout.length > 0) inUse.add(name);
  }
  return confineFilters(filters, inUse, cwd);
}

/**
 * Settings for running filters on an agent's files. A filter that isn't `inUse` is off, so an agent's `.gitattributes` can't
 * choose it. The others start in the user's checkout, so they find the user's scripts, modules and `.lfsconfig`.
 */
function confineFilters(filters: readonly Program[], inUse: ReadonlySet<string>, checkout: string): string[] {
  const folder = `'${checkout.replaceAll("'", String.raw`'\''`)}'`;
  return asArguments(
    filters.flatMap(({ name, field, command }) => {
      if (!inUse.has(name)) return [`filter.${name}.${field}=`, `filter.${name}.required=false`];
      if (!command) return [];
      // Git expands % in every filter command but a long-running one.
      const escaped = field === "process" ? folder : folder.replaceAll("%", "%%");
      return `filter.${name}.${field}=cd ${escaped} || exit; unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE; ${command}`;
    }),
  );
}

/** The folder of the hooks that the user's own git runs. */
export async function findHooksFolder(repository: Repository): Promise<string> {
  const listing = await repository.git(["config", "-z", "--show-scope", "--path", "--get-all", "core.hooksPath"]);
  // Scopes and values alternate. The command's own value is Forge's.
  const configured = splitNul(listing).findLast((_, at, all) => at % 2 === 1 && all[at - 1] !== "command");
  return configured ? resolve(repository.root, configured) : join(repository.gitDir, "hooks");
}

const excludesFiles = new WeakMap<Repository, Promise<string>>();

/** The file of the user's own ignore rules, which may not exist. */
export function findExcludesFile(repository: Repository): Promise<string> {
  const usual = join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "git/ignore");
  const file =
    excludesFiles.get(repository) ??
    repository
      .gitOrUndefined(["config", "--path", "core.excludesFile"])
      .then((path) => resolve(repository.root, path ?? usual));
  excludesFiles.set(repository, file);
  return file;
}
