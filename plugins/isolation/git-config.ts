import { readdirSync } from "node:fs";
import { join } from "node:path";
import { splitNul, tryGit } from "#kernel";
import { holdsSecrets, isSecretName, readTextOrEmpty, withoutLogins } from "#kit";

export type GitEntry = [key: string, value: string];

/** Keys that affect how git treats files. None of them holds a login or runs a program. */
const SAFE_USER_KEYS =
  /^(user\.(name|email)|core\.(autocrlf|eol|safecrlf|filemode|ignorecase|precomposeunicode|symlinks)|init\.defaultbranch|filter\.lfs\.\w+|http\.sslcainfo|safe\.directory|url\.https?:.*\.insteadof)$/;
const SAFE_REPOSITORY_KEYS =
  /^(core\.(repositoryformatversion|bare|worktree|sparsecheckout\w*|logallrefupdates)|extensions\.\w+|(branch|remote|submodule)\..*\.(remote|merge|url|fetch|active|promisor))$/;

export async function readGitConfig(source: string[]): Promise<GitEntry[]> {
  const { stdout } = await tryGit(["config", ...source, "--includes", "--list", "-z"], { cwd: "/" });
  return splitNul(stdout.toString()).map((entry) => {
    const [key = "", ...value] = entry.split("\n");
    return [key, value.length > 0 ? value.join("\n") : "true"];
  });
}

/** A config file with only the entries that are known to be harmless. */
export function printGitConfig(entries: GitEntry[]): string {
  const kept = entries.filter(([key]) => SAFE_USER_KEYS.test(key) || SAFE_REPOSITORY_KEYS.test(key));
  const lines = kept.map(([key, value]) => {
    const [section, ...rest] = withoutLogins(key).split(".");
    const name = rest.pop();
    const heading = rest.length > 0 ? `${section} ${JSON.stringify(rest.join("."))}` : section;
    return `[${heading}]\n${name} = ${JSON.stringify(withoutLogins(value))}\n`;
  });
  return lines.join("");
}

/** A value that starts with `!` is a shell command, as in a credential helper that prints a token. */
const hasCredentials = (entries: GitEntry[]) =>
  entries.some(
    ([key, value]) =>
      key.endsWith(".extraheader") ||
      value.startsWith("!") ||
      holdsSecrets([key, value]) ||
      isSecretName(key.replace(/^credential\./, "")),
  );

/** Maps each config file that contains a credential to its text without that credential. */
export async function sanitizeGitConfigs(files: string[]): Promise<Record<string, string>> {
  const replaced: Record<string, string> = {};
  for (const file of files.filter((path) => readTextOrEmpty(path))) {
    const entries = await readGitConfig(["--file", file]);
    if (hasCredentials(entries)) replaced[file] = printGitConfig(entries);
  }
  return replaced;
}

/** The config files of a repository, of its linked worktrees and of its submodules. */
export function findGitConfigFiles(gitDir: string): string[] {
  const listSubfolders = (folder: string) => {
    try {
      return readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isDirectory());
    } catch {
      return [];
    }
  };
  // A submodule's name may have slashes.
  const search = (folder: string): string[] =>
    readTextOrEmpty(join(folder, "HEAD"))
      ? findGitConfigFiles(folder)
      : listSubfolders(folder).flatMap(({ name }) => search(join(folder, name)));
  const nested = ["modules", "worktrees"].flatMap((name) => search(join(gitDir, name)));
  return [join(gitDir, "config"), join(gitDir, "config.worktree"), ...nested];
}
