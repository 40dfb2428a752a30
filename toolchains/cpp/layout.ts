import { posix } from "node:path";
import type { Role, Tree } from "forge-agent";
import { foldersWith, languageOf, outermost } from "forge-agent/kit";
import { otherManifests } from "#kit";

const TEST_FOLDER = /(^|\/)((unit[_-]?)?tests?|[\w-]+[_-]tests?|testdata|test_data|specs?)\//i;
const TEST_FILE = /(^|\/)(tests?([_.-][^/]*)?|[^/]*([_.-](unit)?tests?|[_.]spec|Tests?))\.\w+$/;
export const THIRD_PARTY = /(^|\/)(_deps|deps|vendor|third[_-]?party|3rd[_-]?party|extern(als?)?|ext|submodules)\//i;

export const isCMake = (path: string): boolean => /(^|\/)CMakeLists\.txt$|\.cmake(\.in)?$/.test(path);
export const isCompiled = (path: string): boolean => /\.(c|cc|cpp|cxx|c\+\+)$/.test(path);

export function roleOf(path: string): Role {
  // Such a script is often the test itself, run with `cmake -P`.
  if (path.endsWith(".cmake") && TEST_FOLDER.test(path)) return "test";
  if (isCMake(path) || /(^|\/)CMakePresets\.json$/.test(path)) return "runner";
  if (/(^|\/)(conanfile\.(txt|py)|conan\.lock|vcpkg(-configuration)?\.json)$/.test(path)) return "lock";
  const language = languageOf(path.replace(/\.in$/, ""));
  if (TEST_FOLDER.test(path) || (language === "cpp" && TEST_FILE.test(path))) return "test";
  return language === "cpp" ? "code" : "other";
}

/** The native half of another language's package is built by that package, unless it has tests of its own. */
export async function detect(tree: Tree): Promise<string[]> {
  const manifests = otherManifests("cpp");
  const projects: string[] = [];
  for (const folder of outermost(foldersWith(tree, "CMakeLists.txt"))) {
    const own = tree.within(folder);
    const isPackaged = tree.paths.some(
      (path) =>
        manifests.includes(posix.basename(path)) && !posix.relative(posix.dirname(path), folder).startsWith(".."),
    );
    const scripts = isPackaged ? await own.readAll(own.paths.filter(isCMake)) : [];
    const hasTests = scripts.some((text) => ["enable_testing", "CTest"].some((word) => text?.includes(word)));
    if (!isPackaged || hasTests) projects.push(folder);
  }
  return projects;
}
