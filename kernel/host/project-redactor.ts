import { spawnSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { readDotenv } from "../config/dotenv.js";
import { gitEnvironment } from "../git/environment.js";
import { NO_PROGRAMS } from "../git/programs.js";
import type { Environment } from "../process/run.js";
import { readCopiedSecrets } from "../secrets/copied-files.js";
import { findSecrets } from "../secrets/known.js";
import { Redactor } from "../secrets/redactor.js";

/** A value that is committed only in one of these is still a secret. */
const PRIVATE_FILES = ["**/*.env", "**/.env.local", "**/studio/*.y*ml"].map((glob) => `:(exclude,glob)${glob}`);

/** Creates a redactor for the secrets in the variables, in each `.env`, and in the files that Forge copies. */
export function createRedactor(
  project: { root: string; home: string; env: Environment },
  copied: readonly string[],
): Redactor {
  const { root, home, env } = project;
  const dotenvs = copied.flatMap((path) => findDotenvs(join(home, path)));
  const saved = [...new Set([join(root, ".env"), join(home, ".env"), ...dotenvs])].map(tryDotenv);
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
  const inCopies = copied.flatMap((path) => readCopiedSecrets(join(home, path)));
  return new Redactor([...[env, ...saved].flatMap(findSecrets), ...inCopies], isCommitted);
}

/** A copied file may be in any format, so one that can't be parsed is skipped. */
function tryDotenv(file: string): Environment {
  try {
    return readDotenv(file);
  } catch {
    return {};
  }
}

/** A copied folder may be huge, and this runs at every start, so only its top levels are searched. */
function findDotenvs(path: string, levels = 3): string[] {
  try {
    if (!statSync(path).isDirectory()) return /^\.env|\.env$/.test(basename(path)) ? [path] : [];
    return levels > 0 ? readdirSync(path).flatMap((name) => findDotenvs(join(path, name), levels - 1)) : [];
  } catch {
    return [];
  }
}
