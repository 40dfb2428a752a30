import { randomUUID } from "node:crypto";
import { basename, join, relative } from "node:path";
import type { Forge, Site } from "forge-agent";
import { CONFIG_FILES, diskSource } from "#config";
import { parseJson, splitNul, tryGit } from "#kernel";
import type { FolderGuard, HeldFile } from "#shared";
import { isInTestData } from "#syntax";
import { isConfigFile } from "../gate-files.js";
import { findScripts, type GitSetUp, readGitSetUp, runsPrograms } from "./called-scripts.js";
import { CALLED, describeEffect } from "./describe.js";
import { isFolder, isSame, listFiles, readFolder, type SavedFile, saveFile } from "./folder-files.js";
import { holdFile } from "./hold.js";
import { EFFECTS } from "./names.js";

const CONFIG = "is Forge's config";
/** In a repository that the agent made inside the folder. The user's own is read-only. */
const GIT_FILE = /(^|\/)\.git(\/(commondir|config|config\.worktree|hooks\/(?!.*\.sample$).+))?$/;
/** Only some changes to these have an effect. */
const JUDGED_BY_TEXT = /(^|\/)(package\.json|\.gitattributes|\.git\/config)$/;

const hasEffectName = (path: string) => EFFECTS.some(([names]) => names.test(path)) || isConfigFile(path, CONFIG_FILES);

/** Applies the rule for landings to an agent that works in the user's own folder. */
export async function guardFolder(forge: Forge, site: Site): Promise<FolderGuard> {
  const { root } = site;
  const git = (args: string[]) => tryGit(args, { cwd: root }).then(({ stdout }) => stdout.toString());
  const [top, ignored] = await Promise.all([
    git(["rev-parse", "--show-toplevel"]).then((line) => line.trim()),
    git(["ls-files", "-oiz", "--directory", "--exclude-standard"]).then(splitNul),
  ]);
  const setUp = top ? await readGitSetUp(forge) : { hooksFolder: join(root, ".git/hooks"), settings: [], included: [] };

  // An editor rewrites its own ignored files at any time, and that must not be taken for the agent's work.
  const topFolders = top
    ? new Set(ignored.flatMap((path) => path.match(/^[^/]+(?=\/)/) ?? []))
    : readFolder(root).flatMap(({ name }) => (isFolder(join(root, name)) ? name : []));
  const readOnly = [...topFolders].filter((name) => hasEffectName(`${name}/`)).map((name) => join(root, name));
  site.sandbox.readable.push(...readOnly);

  // No command can write or move these.
  const fixed = [...site.sandbox.hidden, ...site.sandbox.readable.filter(isFolder)];
  const buildFolders = ignored.filter((path) => path.endsWith("/") && !hasEffectName(path));
  const skipped = new Set([
    forge.stateFolder,
    ...fixed.filter((path) => path === join(root, basename(path))),
    ...buildFolders.map((path) => join(root, path.slice(0, -1))).filter((path) => path !== root),
  ]);
  const guard = new Guard(forge, root, top || root, setUp, skipped);
  await guard.start();
  return guard;
}

class Guard implements FolderGuard {
  private existing = new Set<string>();
  private readonly saved = new Map<string, SavedFile | undefined>();
  private scripts = new Map<string, string>();

  constructor(
    private readonly forge: Forge,
    private readonly root: string,
    /** The top of the repository, or else `root`. */
    private readonly top: string,
    private readonly git: GitSetUp,
    private readonly skipped: Set<string>,
  ) {}

  async start(): Promise<void> {
    const { files, links, scripts, watched } = await this.scan();
    this.existing = new Set(files);
    this.scripts = scripts;
    for (const path of [...watched, ...links]) this.saved.set(path, saveFile(path));
  }

  async holdChanges(): Promise<HeldFile[]> {
    const { scripts, watched } = await this.scan();
    const folder = join(this.forge.stateFolder, "held", randomUUID().slice(0, 8));
    const held: HeldFile[] = [];
    for (const path of new Set([...watched, ...this.saved.keys()])) {
      // Only a file that is about to be held calls it.
      if (this.existing.has(path) && !this.saved.has(path)) continue;
      const before = this.saved.get(path);
      const after = saveFile(path);
      if (isSame(before, after)) continue;
      const reason = await this.describe(path, before, after, scripts);
      if (reason) held.push({ path, reason, kept: holdFile(this.root, path, folder, before) });
      else this.saved.set(path, after);
    }
    return held;
  }

  private async scan() {
    const { files, links } = listFiles(this.root, (path) => this.skipped.has(path) || path.endsWith("/.git/objects"));
    const paths = files.map((path) => relative(this.top, path));
    const scripts = await findScripts(this.forge, this.git, { root: this.top, paths, source: diskSource() });
    const isWatched = (path: string, name: string) =>
      hasEffectName(name) ||
      [GIT_FILE, JUDGED_BY_TEXT].some((names) => names.test(name)) ||
      scripts.has(path) ||
      this.git.included.includes(path);
    const watched = [
      ...files.filter((path, index) => isWatched(path, paths[index] ?? "")),
      ...links.filter((path) => this.leadsToEffect(path)),
    ];
    return { files, links, scripts, watched };
  }

  /** A link named `studio` can supply `studio/config.yaml`. */
  private leadsToEffect(link: string): boolean {
    return readFolder(link).some(({ name }) => hasEffectName(relative(this.top, join(link, name))));
  }

  private async describe(
    file: string,
    old: SavedFile | undefined,
    now: SavedFile | undefined,
    scripts: Map<string, string>,
  ): Promise<string | undefined> {
    const path = relative(this.top, file);
    const before = old?.bytes.toString() ?? null;
    const after = now?.bytes.toString() ?? null;
    if (now?.isLink && (JUDGED_BY_TEXT.test(path) || this.leadsToEffect(file))) return "is a link to settings";
    if (GIT_FILE.test(path)) {
      const isHarmless = !now || (JUDGED_BY_TEXT.test(path) && !(await runsPrograms(file)));
      return isHarmless ? undefined : "tells git what to run";
    }

    const oldLines = new Set(before?.split("\n"));
    const changedLines = after?.split("\n").flatMap((line, index) => (oldLines.has(line) ? [] : index + 1)) ?? [];
    const effect = describeEffect(this.forge, this.top, this.git, { path, before, after, changedLines });
    if (effect) return effect;

    if (basename(path) === "package.json") {
      const [oldConfig, config] = [before, after].map((text) => JSON.stringify(Object(parseJson(text ?? "")).forge));
      if (oldConfig !== config) return CONFIG;
      const called = [...scripts].filter(([key]) => key.startsWith(`${file}#`));
      return called.some(([key, text]) => this.scripts.get(key) !== text) ? CALLED : undefined;
    }
    const isTestData = this.forge.roleOf(path) === "test" && isInTestData(path);
    if (isConfigFile(path, CONFIG_FILES) && !isTestData) return CONFIG;
    return this.scripts.has(file) || scripts.has(file) ? CALLED : undefined;
  }
}
