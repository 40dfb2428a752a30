import { execFileSync, spawnSync } from "node:child_process";
import type { CheckTools } from "forge-agent";
import { decodeText, gitEnvironment, MAX_TEXT_BYTES, NO_PROGRAMS, splitNul } from "#thread";
import type { CheckTask } from "./check-task.js";

/** Creates the `tools` that checks get. Syntax trees are cached until `forget` is called. */
export async function createCheckTools({
  parser,
  source,
  files,
}: CheckTask): Promise<{ tools: CheckTools; forget(): void }> {
  const grammar: { parse(path: string, text: string): unknown } | undefined = parser ? await import(parser) : undefined;
  const changed = new Map(files.map((file) => [file.path, file]));
  const trees = new Map<string, Map<string, unknown>>();
  const listings = new Map<string, string[]>();
  const git = (args: string[], maxBuffer: number) =>
    execFileSync("git", [...NO_PROGRAMS, ...args], {
      cwd: source.cwd,
      env: gitEnvironment(),
      maxBuffer,
      stdio: "pipe",
    });
  const tools: CheckTools = {
    parse(file, given) {
      const path = typeof file === "string" ? file : file.path;
      const text = given === undefined ? tools.read(path) : given;
      if (text === null) return undefined;
      const parsed = trees.get(path) ?? new Map<string, unknown>();
      if (!parsed.has(text)) trees.set(path, parsed.set(text, grammar?.parse(path, text)));
      return parsed.get(text);
    },
    read(path, side = "after") {
      try {
        const file = changed.get(path);
        return file ? file[side] : decodeText(git(["cat-file", "blob", `${source[side]}:${path}`], MAX_TEXT_BYTES));
      } catch {
        return null;
      }
    },
    readBytes: (path) => git(["cat-file", "blob", `${source.after}:${path}`], Infinity),
    search(texts) {
      if (texts.length === 0) return [];
      const args = ["grep", "-lzIF", "--no-color", "--full-name", "-f", "-", source.after];
      const ran = spawnSync("git", [...NO_PROGRAMS, ...args], {
        cwd: source.cwd,
        env: gitEnvironment(),
        input: texts.join("\n"),
        maxBuffer: Infinity,
      });
      if (ran.status !== 0 && ran.status !== 1) throw new Error(`git grep failed: ${ran.error?.message ?? ran.stderr}`);
      return splitNul(ran.stdout.toString()).map((path) => path.slice(source.after.length + 1));
    },
    list(side = "after") {
      if (!listings.has(side))
        listings.set(side, splitNul(git(["ls-tree", "-rz", "--name-only", source[side]], Infinity).toString()));
      return listings.get(side) ?? [];
    },
  };
  return { tools, forget: () => trees.clear() };
}
