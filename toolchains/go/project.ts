import { homedir } from "node:os";
import { delimiter, join, posix } from "node:path";
import type { Environment, Role, Tree } from "forge-agent";
import { foldersWith } from "forge-agent/kit";
import { readTextOrEmpty } from "#kit";

export function roleOf(path: string): Role {
  if (/(^|\/)(vendor\/|go\.sum$|go\.work\.sum$|go\.mod$|go\.work$)/.test(path)) return "lock";
  if (
    /_test\.go$|(^|\/)(testdata|__snapshots__|\.snapshots|testutils?|testhelpers?|internal\/(assert|require|test[a-z]*))\/|\.golden$/.test(
      path,
    )
  )
    return "test";
  if (/(^|\/)((GNUm|M|m)akefile|[Jj]ustfile|Taskfile\.ya?ml|[^/]*test[^/]*\.sh)$/.test(path)) return "runner";
  return /\.(go|s|c|h)$/.test(path) ? "code" : "other";
}

export interface Module {
  folder: string;
  /** Its import path. */
  path: string;
  /** It has requirements, and doesn't vendor them. */
  downloads: boolean;
  /** It lies below the main module and outside its workspace, so the project's own `go test ./...` leaves it out. */
  isNested: boolean;
  env: Environment;
}

/** The arguments of each use of a directive in go.mod or go.work, on its own line or in a block. */
export function directives(text: string | null, name: string): string[] {
  let block: string | undefined;
  return (text ?? "").split("\n").flatMap((raw) => {
    const line = raw.replace(/\/\/.*/, "").trim();
    const [, verb, rest = ""] = block ? [line, block, line] : (line.match(/^(\w+)\s*(.*)$/) ?? []);
    if (rest === "(" || rest === ")") block = rest === "(" ? verb : undefined;
    else if (verb === name && rest) return rest.replace(/^["`]|["`]$/g, "");
    return [];
  });
}

/** `./...` stops at a nested go.mod, so each module needs a run of its own. */
export async function readModules(tree: Tree): Promise<Module[]> {
  const used = directives(await tree.read("go.work"), "use").map((folder) =>
    posix.join(folder, ".").replace(/\/$/, ""),
  );
  const folders = [...new Set([...foldersWith(tree, "go.mod"), ...used])].filter(
    (folder) => tree.has(posix.join(folder, "go.mod")) && !/(^|\/)_/.test(folder),
  );
  const texts = await tree.readAll(folders.map((folder) => posix.join(folder, "go.mod")));
  // A project that the config places below its module's top has no go.mod of its own.
  if (folders.length === 0) return [{ folder: ".", path: "", downloads: false, isNested: false, env: {} }];
  return folders.map((folder, index): Module => {
    const text = texts[index] ?? null;
    const vendored = [folder, "."].some((top) => tree.has(posix.join(top, "vendor/modules.txt")));
    return {
      folder,
      path: directives(text, "module")[0] ?? "",
      downloads: !vendored && directives(text, "require").length > 0,
      isNested: folder !== "." && !used.includes(folder),
      env: tree.has("go.work") && !used.includes(folder) ? { GOWORK: "off" } : {},
    };
  });
}

/** The folder of the package that a file belongs to, or whose data it is. Undefined for one that `go` ignores. */
export function packageOf(tree: Tree, modules: Module[], path: string): { module: Module; folder: string } | undefined {
  const folder = posix.dirname(path.replace(/(^|\/)(testdata|__snapshots__|\.snapshots)\/.*/, "$1data"));
  if (/(^|\/)(_|\.[^/]|vendor(\/|$))/.test(folder)) return undefined;
  let top = folder;
  while (top !== "." && !tree.has(`${top}/go.mod`)) top = posix.dirname(top);
  const module = modules.find((one) => one.folder === top);
  return module && { module, folder };
}

/** Where the package of this import path lies. An external test package has its subject's folder. */
export function folderOf(modules: Module[], importPath: string): string | undefined {
  const [module] = modules
    .filter(({ path }) => `${importPath}/`.startsWith(`${path}/`))
    .sort((a, b) => b.path.length - a.path.length);
  return module && posix.join(module.folder, importPath.slice(module.path.length + 1) || ".");
}

const isMac = process.platform === "darwin";

/** What `go env -w` has stored. */
export function storedSettings({ GOENV, HOME = homedir() }: Environment): Environment {
  const text = readTextOrEmpty(GOENV ?? join(HOME, isMac ? "Library/Application Support" : ".config", "go/env"));
  return Object.fromEntries([...text.matchAll(/^(\w+)=(.*?)\r?$/gm)].map(([, name, value]) => [name, value]));
}

/** The build cache, the modules, and their checksums. */
export function caches(env: Environment): string[] {
  const home = env.HOME ?? homedir();
  const stored = storedSettings(env);
  const setting = (name: string) => env[name] || stored[name] || undefined;
  const downloads = join(setting("GOPATH")?.split(delimiter)[0] ?? join(home, "go"), "pkg");
  return [
    setting("GOCACHE") ?? join(env.XDG_CACHE_HOME ?? join(home, isMac ? "Library/Caches" : ".cache"), "go-build"),
    setting("GOMODCACHE") ?? join(downloads, "mod"),
    join(downloads, "sumdb"),
  ];
}
