import { posix } from "node:path";
import type { Change, Tree } from "forge-agent";
import { foldersAbove, indexBy, linesAddedTo, type ResolveModule } from "#kit";
import { canonical } from "../manifest.js";
import { STANDARD_MODULES } from "./standard-names.js";

const MANIFEST =
  /(^|\/)(pyproject\.toml|setup\.(py|cfg)|(pytest|tox)\.ini|Pipfile|\w+\.lock|[\w.-]*requirements[\w./-]*\.(txt|in)|environment\.ya?ml)$/;
/** A module, or what one is built from. */
const MODULE = /\.(py|pyi|pyx|([\w-]+\.)?(so|pyd)|c|cpp|py\.in)$/;

export function createResolver(tree: Tree, change: Change): ResolveModule {
  const sources = tree.paths.filter((path) => MODULE.test(path));
  const byModule = indexBy(sources, (path) => [path.replace(MODULE, "")]);
  const folders = new Set(sources.flatMap(foldersAbove));
  const manifests = tree.paths.filter((path) => MANIFEST.test(path));
  const isPackage = (folder: string) => tree.has(posix.join(folder, "__init__.py"));
  // Dependencies, source folders and build steps are all declared there.
  const hasNewSettings = linesAddedTo(change, MANIFEST) !== "";

  function filesAt(path: string): string[] {
    const files = [...byModule(posix.join(path, "__init__")), ...byModule(path)];
    // A folder with no `__init__.py` is a package that declares nothing.
    return files.length > 0 || !folders.has(path) ? files : [posix.join(path, "__init__.py")];
  }

  let requirements: Promise<string[]> | undefined;
  const readRequirements = async () =>
    (await tree.readAll(manifests)).map((text, index) => {
      const others = manifests[index]?.endsWith(".lock") ? text : text?.replace(/^\s*name\s*=.*/gm, "");
      return canonical(others ?? "");
    });

  /** Whether an installed package may have this name. The project's own name doesn't count. */
  async function mayBeInstalled(name: string): Promise<boolean> {
    if (STANDARD_MODULES.has(name) || hasNewSettings) return true;
    const requirement = new RegExp(`(^|["'])(py|python-)?${canonical(name)}(["'\\s<>=~![;]|$)`, "m");
    requirements ??= readRequirements();
    return (await requirements).some((text) => requirement.test(text));
  }

  return async (module, from) => {
    if (module === "") return [from];
    const parts = module.split(".").filter(Boolean);
    const level = module.search(/[^.]|$/);
    if (level > 0) return filesAt(posix.join(from, "../".repeat(level), ...parts, "."));

    // An absolute import starts from a folder that is not itself a package.
    const near = foldersAbove(from).filter((folder) => !isPackage(folder) || folder === ".");
    const roots = [...near, ...manifests.map(posix.dirname)].flatMap((root) => [root, posix.join(root, "src")]);
    const filesOf = (path: string[]) => [...new Set(roots)].flatMap((root) => filesAt(posix.join(root, ...path)));
    const [top = ""] = parts;
    const files = filesOf(parts);
    const isOwn = filesOf([top]).some(tree.has);
    // A plain folder yields to an installed package of the same name.
    if (isOwn || files.some(tree.has)) return files;
    const altersPath = (await tree.read(from))?.includes("sys.path");
    return altersPath || (await mayBeInstalled(top)) ? undefined : files;
  };
}
