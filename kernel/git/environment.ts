import { delimiter, isAbsolute } from "node:path";
import type { Environment } from "../process/run.js";

/** Set when Forge runs inside a git hook, where they would turn every command to the caller's index. */
const REPOSITORY_VARIABLES = /^GIT_(DIR|WORK_TREE|INDEX_FILE|PREFIX|COMMON_DIR|OBJECT_DIRECTORY|NAMESPACE|DIFF_OPTS)$/;
/** Known by their names, since git also runs before any plugin has declared a secret. */
const API_KEYS = /API_?KEY$|_(BEARER|OAUTH|AUTH)_TOKEN/;
/** The tokens of git hosts, which a credential helper reads. */
const HOST_TOKENS = /^(GIT|GH_|GL_)/;

const declaredSecrets = new Set<string>();

/** Keeps a variable from every later git command of this process, unless it is a git host's token. */
export const withholdFromGit = (name: string): void => void declaredSecrets.add(name);

const isSecret = (name: string) => (declaredSecrets.has(name) || API_KEYS.test(name)) && !HOST_TOKENS.test(name);

export const gitEnvironment = (extra?: Environment): NodeJS.ProcessEnv => ({
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !REPOSITORY_VARIABLES.test(name) && !isSecret(name)),
  ),
  // Git often starts in a folder that an agent wrote, where a relative entry would find the agent's programs.
  PATH: process.env.PATH?.split(delimiter).filter(isAbsolute).join(delimiter),
  GIT_TERMINAL_PROMPT: "0",
  GIT_OPTIONAL_LOCKS: "0",
  GIT_LITERAL_PATHSPECS: "1",
  LC_ALL: "C",
  ...extra,
});
