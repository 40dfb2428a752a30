import { existsSync, realpathSync, statSync } from "node:fs";
import { relative } from "node:path";
import type { Site } from "forge-agent";
import type { Tool } from "forge-agent/api";
import picomatch from "picomatch";
import { z } from "zod";
import { splitNul } from "#kernel";
import { shorten } from "#shared";
import { tool } from "../toolbox.js";
import { confine, type FileScope, SECRET_FILES } from "./confine.js";

const MAX_MATCHES = 100;
const MAX_FILES = 200;
const MAX_MATCH_LENGTH = 300;
const TIMEOUT_SECONDS = 60;
const LISTING_CHARACTERS = 20_000_000;

const LIST =
  'git --literal-pathspecs ls-files -z --cached --others --exclude-standard -- "$0" 2>/dev/null ||' +
  ' find "./$0" \\( -name node_modules -o -name ".?*" \\) -type d -prune -o -type f -print0';

/** Both run git in the sandbox, so they honour .gitignore and see no more than a command would. */
export function searchTools(site: FileScope & Pick<Site, "run">, signal: AbortSignal): Tool[] {
  const resolvePath = (path = ".") => {
    const real = confine(site, path);
    if (!existsSync(real)) throw new Error(`There is no ${path}.`);
    return { place: relative(realpathSync(site.root), real) || ".", isFolder: statSync(real).isDirectory() };
  };
  const hidden = site.sandbox.hidden.map((path) => relative(site.root, path)).filter((path) => !path.startsWith(".."));
  const excluded = [
    ...hidden.map((path) => `:(exclude,literal)${path}`),
    ...(site.holdsSecrets ? SECRET_FILES.map((name) => `:(exclude,glob,icase)**/${name}`) : []),
  ];
  const anywhere = (glob: string) => (glob.includes("/") ? glob : `**/${glob}`);
  const where = { path: z.string().optional(), glob: z.string().optional().describe("Such as *.md") };
  return [
    tool({
      name: "search",
      description: "Find lines that match a POSIX extended regular expression.",
      input: z.object({ pattern: z.string().min(1), ...where, ignore_case: z.boolean().optional() }),
      readOnly: true,
      async run({ pattern, path, glob, ignore_case }) {
        const { place, isFolder } = resolvePath(path);
        const folder = place === "." ? "" : `${place.replace(/[*?[\\]/g, "\\$&")}/`;
        const paths =
          glob && isFolder
            ? expandBraces(glob).map((one) => `:(glob)${folder}${anywhere(one)}`)
            : [`:(literal)${place}`];
        const { stdout, stderr, exitCode, timedOut } = await site.run(
          [
            ...["git", "-c", "core.quotePath=false", "grep", "--no-index", "--exclude-standard", "--no-color", "-InE"],
            ...(ignore_case ? ["-i"] : []),
            ...["-e", pattern, "--", ...paths, ...excluded],
          ],
          { signal, seconds: TIMEOUT_SECONDS },
        );
        if (timedOut) throw new Error("The search took too long. Narrow it with path or glob.");
        if (exitCode !== 0 && exitCode !== 1) throw new Error(stderr.trim());
        const lines = stdout.split(/\r?\n/).filter(Boolean);
        const shown = lines.slice(0, MAX_MATCHES).map((line) => shorten(line, MAX_MATCH_LENGTH));
        if (lines.length > MAX_MATCHES)
          shown.push(`[Only the first ${MAX_MATCHES} matches. Narrow the search for the rest.]`);
        return shown.join("\n") || "No match.";
      },
    }),
    tool({
      name: "list_files",
      description: "List the files under a folder.",
      input: z.object(where),
      readOnly: true,
      async run({ path, glob }) {
        const { place } = resolvePath(path);
        const options = { signal, seconds: TIMEOUT_SECONDS, outputLimit: LISTING_CHARACTERS };
        const { stdout, timedOut } = await site.run(["/bin/sh", "-c", LIST, place], options);
        if (timedOut) throw new Error("The listing took too long. Name a smaller folder.");
        const matches = picomatch(anywhere(glob ?? "**"), { dot: true });
        const files = splitNul(stdout)
          .map((file) => file.replace(/^(\.\/)+/, ""))
          .filter((file) => matches(file) || matches(relative(place, file)));
        return formatListing(files.sort(), place === "." ? 0 : place.split("/").length);
      },
    }),
  ];
}

/** Git's globs have no braces. */
function expandBraces(glob: string): string[] {
  const [braces, choices] = glob.match(/\{([^{}]*)\}/) ?? [];
  return braces
    ? `${choices}`.split(",").flatMap((choice) => expandBraces(glob.replace(braces, () => choice)))
    : [glob];
}

/** Too many files are shown as their folders, with counts. */
function formatListing(files: string[], depth: number): string {
  if (files.length <= MAX_FILES) return files.join("\n") || "No files.";
  const counts = new Map<string, number>();
  for (const file of files) {
    const segments = file.split("/");
    const entry = segments.length > depth + 1 ? `${segments.slice(0, depth + 1).join("/")}/` : file;
    counts.set(entry, (counts.get(entry) ?? 0) + 1);
  }
  const entries = [...counts].map(([entry, count]) => (entry.endsWith("/") ? `${entry} (${count} files)` : entry));
  return [
    ...entries.slice(0, MAX_FILES),
    `[${files.length} files in all. Give a path or a glob to see the rest.]`,
  ].join("\n");
}
