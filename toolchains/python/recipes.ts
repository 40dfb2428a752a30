import { posix } from "node:path";
import type { RecipeRules } from "forge-agent";
import { readTaskScripts } from "./task-files.js";

const INSTALLER = /^(pip3?|uv|poetry|pdm|pipenv)$/;
const PYTHON = /^(python[\d.]*|coverage)$/;
/** A script or module that is named for tests: `runtests.py`, `tests/run.py`, `shop.tests`. */
const TEST_PROGRAM = /(^|[/._-])(run_?)?tests?(\.py$|$|\/)/;

/** The words from the program on, without `uv run` and its options. */
function unwrap(words: readonly string[]): readonly string[] {
  if (words[0] !== "uv" || words[1] !== "run") return words;
  return words.slice(words.findIndex((word) => PYTHON.test(word) || /^(py\.?test|django-admin)$|\.py$/.test(word)));
}

/** A plain install of the project itself, as in `pip install -q ".[test]"`, up to the project. */
const OWN_INSTALL =
  /(\bpip3? install\b[^;&|\n]*?)(?<! -[ef]| --editable| --find-links) (?=["']?\.(?:\[|["']?(?:\s|$)))/g;

function adapt(command: string): string {
  const adapted = command
    // The worktree's virtualenv is active, so no tool has to find one, and none may install past it.
    .replace(/\b(poetry|pdm|pipenv) run /g, "")
    .replace(/ --(system|user)(?=\s|$)/g, "")
    // Tests import the worktree's code, so that is where extensions and generated modules must be built.
    .replace(OWN_INSTALL, "$1 -e ");
  // CI has a recent pip, and older ones know no groups.
  return /(?<!uv )\bpip3? install\b.* --group\b/.test(adapted) ? `pip install 'pip>=25.1' && ${adapted}` : adapted;
}

const rules: RecipeRules = {
  readCommand(words) {
    const [first = "", ...args] = unwrap(words);
    const isPython = PYTHON.test(posix.basename(first));
    // The interpreter's own options, and their values, stand before the module or the script.
    const start = isPython ? args.findIndex((word) => word === "-m" || word.endsWith(".py")) : 0;
    const operands = args.slice(Math.max(start, 0)).filter((word) => !word.startsWith("-"));
    const [program = "", ...rest] = isPython ? operands : [first, ...operands];
    const name = posix.basename(program);
    if (INSTALLER.test(name)) return rest.some((word) => /^(install|sync)$/.test(word)) ? { kind: "install" } : {};
    if (/^(py\.?test|unittest)$/.test(name))
      return { kind: "test", runsMore: args.some((word) => /^--(doctest|run)/.test(word)) };
    if (/^(manage\.py|django(-admin)?|setup\.py)$/.test(name)) return rest[0] === "test" ? { kind: "test" } : {};
    const isOwnRunner = (isPython || program.endsWith(".py")) && TEST_PROGRAM.test(program);
    return isOwnRunner ? { kind: "test", runsMore: true } : undefined;
  },
  adapt,
  guessesPackages: true,
  scripts: readTaskScripts,
};

export default rules;
