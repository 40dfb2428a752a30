import { posix } from "node:path";
import { runInNewContext } from "node:vm";
import type { ProjectFiles } from "forge-agent";
import { listAt, stringsAt } from "../toml.js";

/** One hook of a .pre-commit-config.yaml. */
export interface PreCommitHook {
  id: string;
  repo: string;
  /** The command of a `local` hook. */
  entry: string;
  /** The release that `rev` names, without its "v". */
  version?: string;
  /** Without those that only choose between checking and fixing. */
  args: string[];
  dependencies: string[];
  /** Those of the project's paths that its `files` and `exclude` let through. */
  select(paths: readonly string[]): string[];
}

const MODE_FLAG = /^(--(check|check-only|diff|dry-run|fix|write|exit-non-zero-on-\w+|show-fixes|Werror)|-[ci])$/;

/** The hooks in the project's .pre-commit-config.yaml that run on a commit. Empty if the file is missing or invalid. */
export async function readPreCommit({ top, path }: ProjectFiles): Promise<PreCommitHook[]> {
  const file = [path, "."].map((folder) => posix.join(folder, ".pre-commit-config.yaml")).find(top.has);
  const text = file && (await top.read(file));
  if (!text) return [];
  const { parseDocument } = await import("yaml");
  // `rev: 24.10` is not a number.
  const document = parseDocument(text, { schema: "failsafe", merge: true });
  const config: unknown = document.errors.length === 0 && document.toJS();
  const prefix = posix.relative(posix.dirname(file), path);
  const textAt = (value: unknown, key: string) => stringsAt(value, key)[0] ?? "";

  return listAt(config, "repos").flatMap((repo) => {
    const rev = textAt(repo, "rev");
    // `pre-commit autoupdate --freeze` writes a commit, and the release in a comment.
    const revLine = text.split("\n").find((line) => rev && line.includes(rev));
    const release = revLine?.match(/#\s*(?:frozen:\s*)?(v?\d+\.\S+)/)?.[1] ?? rev;
    return listAt(repo, "hooks")
      .filter((hook) => stringsAt(hook, "stages").join() !== "manual")
      .map((hook) => ({
        id: textAt(hook, "id"),
        repo: textAt(repo, "repo"),
        entry: textAt(hook, "entry"),
        version: release.match(/^v?(\d+\.[\w.-]+)$/)?.[1],
        args: stringsAt(hook, "args").filter((arg) => !MODE_FLAG.test(arg)),
        dependencies: stringsAt(hook, "additional_dependencies").filter((name) => !name.startsWith("-")),
        select: (paths) =>
          paths.filter((own) =>
            [config, hook].every(
              (level) =>
                matches(textAt(level, "files"), posix.join(prefix, own)) !== false &&
                matches(textAt(level, "exclude"), posix.join(prefix, own)) !== true,
            ),
          ),
      }));
  });
}

/** Python's `re.search`, with its verbose flag. Undefined if there is no pattern, or it can't be run quickly. */
function matches(pattern: string, path: string): boolean | undefined {
  if (!pattern) return undefined;
  const [flags = "", letters = ""] = pattern.match(/^\s*\(\?([a-z]+)\)/) ?? [];
  const body = pattern.slice(flags.length);
  const source = letters.includes("x") ? body.replace(/(\\.|\[[^\]]*\])|#.*|\s+/g, "$1") : body;
  try {
    const regex = new RegExp(source, letters.includes("i") ? "i" : "");
    return runInNewContext("regex.test(path)", { regex, path }, { timeout: 500 });
  } catch {
    return undefined;
  }
}
