import { spawnSync } from "node:child_process";
import { gitEnvironment } from "../git/environment.js";
import { NO_PROGRAMS } from "../git/programs.js";
import { Redactor, type Secret } from "../secrets/redactor.js";

/** A value that is committed only in one of these is still a secret. */
const PRIVATE_FILES = ["**/*.env", "**/.env.local", "**/studio/*.y*ml"].map((glob) => `:(exclude,glob)${glob}`);

/** Creates a redactor for a project's secrets. It leaves a guessed one alone if the project has it committed. */
export function createRedactor(root: string, secrets: readonly Secret[]): Redactor {
  const committed = new Map<string, boolean>();
  // A worker must read the project's files as they are, or it would write the mark back into them.
  const isCommitted = (text: string) => {
    if (!committed.has(text)) {
      const args = [...NO_PROGRAMS, "--no-literal-pathspecs", "grep", "-qF", "-f", "-", "HEAD", "--", ...PRIVATE_FILES];
      const search = () => spawnSync("git", args, { cwd: root, env: gitEnvironment(), input: text });
      committed.set(text, !text.includes("\n") && search().status === 0);
    }
    return committed.get(text) === true;
  };
  return new Redactor(secrets, isCommitted);
}
