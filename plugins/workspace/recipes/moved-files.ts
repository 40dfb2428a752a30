import { posix } from "node:path";
import type { Commands, Recipe, Tree } from "forge-agent";
import { quote } from "forge-agent/kit";
import type { Candidate } from "./candidates.js";
import { NOTHING } from "./probe.js";
import { listCommands, splitStatements } from "./shell.js";

/** Ends the source of a recipe that follows a moved file. */
export const AS_CHANGED = ", as the change has it";

/** What a recipe depended on in the tree for which it was chosen. */
export interface Origin {
  /** The files and folders that it names, relative to the repository. */
  paths: string[];
  /** Every command that the project's files gave. */
  commands: string[];
}

/** Each word of a script, read as a path from the top of the repository. */
function listWordsAsPaths(script: string, project: string): string[] {
  let folder = project;
  return listCommands(script).flatMap((words) => {
    // Such as `--config=ci/jest.js`, or `tests/test_api.py::test_one`.
    const paths = words.flatMap((word) => word.split(/=|::/)).map((word) => posix.join(folder, word, "."));
    if (words[0] === "cd") folder = paths[1] ?? folder;
    return paths;
  });
}

const holds = (top: Tree, path: string) => top.has(path) || top.paths.some((other) => other.startsWith(`${path}/`));

const commandsOf = ({ steps, test }: Candidate) => [...steps.map(({ command }) => command), ...(test ? [test] : [])];

/** A test command is one unit, since its exit code stands for all its parts. */
const stepsOf = (name: string, command: string) => (name === "test" ? [command] : splitStatements(command));

export function readOrigin({ commands }: Recipe, candidates: readonly Candidate[], top: Tree, project: string): Origin {
  const words = Object.entries(commands)
    .flatMap(([name, command]) => stepsOf(name, command))
    .flatMap((step) => listWordsAsPaths(step, project));
  return {
    paths: [...new Set(words)].filter((path) => holds(top, path)),
    commands: [...new Set(candidates.flatMap(commandsOf))],
  };
}

export const listMissing = ({ paths }: Origin, top: Tree): string[] => paths.filter((path) => !holds(top, path));

function findMostAlike(step: string, others: readonly string[]): string | undefined {
  const wordsOf = (text: string) => new Set(text.match(/\w+/g));
  const words = wordsOf(step);
  const likeness = (other: string) =>
    [...wordsOf(other)].filter((word) => words.has(word)).length / wordsOf(`${step} ${other}`).size;
  return others.filter((other) => likeness(other) > 0).sort((a, b) => likeness(b) - likeness(a))[0];
}

/**
 * The recipe for a change that removes files which it names. A step that the change rewrote runs in its old form on a
 * tree that has those files, and in its new form on any other, since a proof also runs mixtures of the two sides.
 * `candidates` are the head's.
 */
export function followMoves(
  recipe: Recipe,
  { origin, missing, project }: { origin: Origin; missing: readonly string[]; project: string },
  candidates: readonly Candidate[],
): Recipe {
  const current = candidates.flatMap(commandsOf);
  const tests = candidates.flatMap(({ test }) => test ?? []);
  const newSteps = current.filter((command) => !tests.includes(command) && !origin.commands.includes(command));
  let isChanged = false;
  const follow = (step: string, isTest: boolean) => {
    const gone = missing.filter((path) => listWordsAsPaths(step, project).includes(path));
    // If the change left the step as it was, it broke the project's own recipe too.
    if (gone.length === 0 || !origin.commands.includes(step) || current.includes(step)) return step;
    const successor = isTest ? findMostAlike(step, tests) : (findMostAlike(step, newSteps) ?? NOTHING);
    if (!successor) return step;
    isChanged = true;
    const exist = gone.map((path) => `[ -e ${quote(posix.relative(project, path))} ]`).join(" && ");
    return `if ${exist}; then ${step}; else ${successor}; fi`;
  };
  const commands: Commands = Object.fromEntries(
    Object.entries(recipe.commands).map(([name, command]) => [
      name,
      stepsOf(name, command)
        .map((step) => follow(step, name === "test"))
        .join(" && "),
    ]),
  );
  return isChanged ? { source: `${recipe.source}${AS_CHANGED}`, commands } : recipe;
}
