import type { Commands, Tree } from "forge-agent";

/** What a toolchain knows of one command in a project's CI workflow or task file. */
export interface CommandFacts {
  kind?: "install" | "test";
  /** It may run tests that the detected test command doesn't. */
  runsMore?: boolean;
  /** The shell scripts that it runs in turn, as `npm run` does. */
  runs?: string[];
}

/** How to read a project's own instructions for setting up and testing, in one language. */
export interface RecipeRules {
  /** Undefined for a command that isn't this language's. `tree` holds the folder in which it runs. */
  readCommand(words: readonly string[], tree: Tree): Promise<CommandFacts | undefined> | CommandFacts | undefined;
  /** Returns the command in the form that works in a worktree. Default: as it is. */
  adapt?(command: string): string;
  /** Shell scripts from the task files that only this language has. One with no test command only sets up. */
  scripts?(tree: Tree): Promise<{ source: string; script: string }[]>;
  /** Forge installs only the packages that it takes the tests to need, so a recipe's install may let more of them pass. */
  guessesPackages?: boolean;
  /** Whether `build` would run a build that the tests may not need. */
  guessesBuild?(tree: Tree, commands: Commands): Promise<boolean>;
}
