import { posix } from "node:path";
import type { Commands, Role, Tree } from "forge-agent";
import { foldersWith, languageOf, outermost } from "forge-agent/kit";
import { otherManifests } from "#kit";

const LOCK =
  /(^|\/)((uv|poetry|pdm|Pipfile)\.lock|Pipfile|pylock[\w.-]*\.toml|[\w.-]*(requirements|constraints)[\w.-]*\.(txt|in)|requirements\/[^/]+\.(txt|in))$/;
const RUNNER =
  /(^|\/)((conftest|setup|noxfile|manage|sitecustomize|usercustomize|run[_-]?tests?)\.py|\.?pytest\.(ini|toml)|tox\.ini|setup\.cfg|pyproject\.toml|\.coveragerc|(GNUm|M|m)akefile|[jJ]ustfile|(run[_-]?)?tests?\.sh|scripts\/tests?)$/;
const TEST_FILE = /(^|\/)(test_[^/]*|[^/]*_tests?|tests?)\.py$/;
const TEST_FOLDER = /(^|\/)((unit_?|integration_|functional_)?tests?|test_?data|__snapshots__)\/|^testing\//;
const NOT_THE_PROJECTS = /(^|\/)(node_modules|vendor|third[_-]party|site-packages|fixtures?|examples?|docs?|\.[^/]+)\//;

export function roleOf(path: string): Role {
  // Without a .gitignore, any run of the tests leaves these in the tree. Set-up removes them.
  if (/(^|\/)__pycache__\//.test(path)) return "other";
  // Deeper in a test folder, such a file is a test's data.
  if (LOCK.test(path) && !/(^|\/)tests?\/.*\//.test(path)) return "lock";
  // A package may have a module named setup.
  if (RUNNER.test(path) && !/\/(setup|manage)\.py$/.test(path)) return "runner";
  const language = languageOf(path);
  if (language && language !== "python" && /[._](test|spec)\.\w+$/.test(path)) return "other";
  if (TEST_FILE.test(path) || TEST_FOLDER.test(path)) return "test";
  return language === "python" || /\.p(yx|xd)$/.test(path) ? "code" : "other";
}

const testModulesOf = (tree: Tree) =>
  tree.paths.filter(
    (path) => (TEST_FILE.test(path) || /(^|\/)tests?\/test\w*\.py$/.test(path)) && !NOT_THE_PROJECTS.test(path),
  );

/** A pyproject.toml that only sets up a linter for the projects below it is not a project. */
async function isUmbrella(tree: Tree): Promise<boolean> {
  if (["setup.py", "manage.py", "pytest.ini"].some(tree.has)) return false;
  const isProject = /^\[(project|tool\.(poetry|pytest|uv\.workspace))\b/m.test(
    (await tree.read("pyproject.toml")) ?? "",
  );
  return !isProject && !testModulesOf(tree).some((path) => /^(tests?\/|[^/]+$)/.test(path));
}

export async function detect(tree: Tree): Promise<string[]> {
  const sources = tree.paths.filter((path) => path.endsWith(".py") && !NOT_THE_PROJECTS.test(path));
  if (sources.length === 0) return [];
  const tests = testModulesOf(tree);
  const holds = (paths: string[]) => (folder: string) =>
    paths.some((path) => folder === "." || path.startsWith(`${folder}/`));
  const marked = [
    ...foldersWith(tree, "pyproject.toml", "setup.py", "manage.py", "pytest.ini")
      .filter((folder) => folder === "." || !tree.has(`${folder}/__init__.py`))
      .filter(holds(sources)),
    ...foldersWith(tree, "setup.cfg", "tox.ini", "requirements.txt", "Pipfile").filter(holds(tests)),
  ];
  const inner = outermost([...new Set(marked.filter((folder) => folder !== "."))]);
  const isCovered = tests.every((path) => inner.some((folder) => holds([path])(folder)));
  if (inner.length > 0 && isCovered && (await isUmbrella(tree))) return inner;
  if (marked.length > 0) return marked.includes(".") || !isCovered ? ["."] : inner;
  // CMake runs its Python tests itself.
  if (tree.has("CMakeLists.txt")) return [];
  const isAllPython = tree.paths.every((path) => (languageOf(path) ?? "python") === "python" || path.includes("/"));
  return tests.length > 0 || (isAllPython && !foldersWith(tree, ...otherManifests("python")).length) ? ["."] : [];
}

export const PYTEST = "python -m pytest";
export const UNITTEST = "python -m unittest discover";
export const DJANGO = "python manage.py test --noinput";

/** pytest runs all three kinds of test, but only a project that knows of it is run by it. */
export async function commands(tree: Tree): Promise<Commands> {
  const settings = tree.paths.filter(
    (path) => /^[^/]+$|^requirements\//.test(path) && /^(runner|lock)$/.test(roleOf(path)) && !path.endsWith(".lock"),
  );
  const hasOwnFile = tree.paths.some(
    (path) => /(^|\/)(conftest\.py|\.?pytest\.(ini|toml))$/.test(path) && !NOT_THE_PROJECTS.test(path),
  );
  const settingsText = (await tree.readAll(settings)).join("\n");
  const isDjango = tree.has("manage.py") && /django/i.test(settingsText);
  if (isDjango && !hasOwnFile && !/pytest[-_]django|DJANGO_SETTINGS_MODULE ?=/.test(settingsText))
    return { test: DJANGO };
  if (hasOwnFile || settingsText.includes("pytest")) return { test: PYTEST };
  const modules = testModulesOf(tree);
  if (modules.length === 0) return {};
  const { needsPytest } = await import("./tests.js");
  const texts = await tree.readAll(modules);
  const isPlain = modules.every(
    (path, index) => posix.basename(path).startsWith("test") && !needsPytest(path, texts[index] ?? ""),
  );
  return { test: isPlain ? UNITTEST : PYTEST };
}

/** The folders from which unittest must start to find every test module: it enters only packages. */
export function discoveryRoots(tree: Tree): string[] {
  const rootOf = (folder: string): string =>
    folder !== "." && tree.has(`${folder}/__init__.py`) ? rootOf(posix.dirname(folder)) : folder;
  return [...new Set(testModulesOf(tree).map((path) => rootOf(posix.dirname(path))))].sort();
}
