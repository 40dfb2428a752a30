import { realpath } from "node:fs/promises";
import { posix, relative, resolve } from "node:path";
import { type Forge, type Prompt, Repository, readTree } from "forge-agent";
import type { Instructions } from "forge-agent/api";
import { splitNul } from "#kernel";
import { type InstructionReader, type InstructionRequest, projectFolder, someOf } from "#shared";
import { type Discovered, discover, isInstructionFile, isRuleOrSkill } from "./discover.js";
import { filesInTree, filesOnDisk, type InstructionSource } from "./files.js";
import { parseMarkdown } from "./markdown.js";
import { render, renderFile, TITLE } from "./render.js";

interface Options {
  /** `context_budgets.instructions`, in characters. */
  characters: number;
  /** The branch that an engine in this process lands on. */
  target(): string | undefined;
}

/** The words of a task that may be paths in a folder. */
const pathsIn = (text: string): string[] =>
  text
    .split(/[^\p{L}\p{N}_.@/-]+/u)
    .filter((word) => word.includes("/") && word.length < 300)
    .map((word) => word.replace(/\.$/, ""));

export class ProjectInstructions implements Instructions {
  private readonly warned = new Set<string>();
  private lastRead?: { commit: string; files: InstructionSource; paths: readonly string[] };

  constructor(
    private readonly forge: Forge,
    private readonly options: Options,
  ) {}

  async atBase(commit?: string): Promise<InstructionReader> {
    const base = await this.resolveBase(commit);
    if (!base) return async () => "";
    const { files } = await this.readFilesAt(base);
    return async ({ paths = [], ...request } = {}) =>
      withHeading(await this.read(files, { ...request, paths: [projectFolder(this.forge), ...paths] }));
  }

  async inFolder(folder: string, confine: (top: string, path: string) => string): Promise<InstructionReader> {
    const here = await realpath(folder);
    const top = await Repository.open(here).then(
      ({ root }) => root,
      () => here,
    );
    const files = filesOnDisk(top, confine);
    return async ({ paths = [], ...request } = {}) => {
      const fromTop = [".", ...paths].map((path) => relative(top, resolve(here, path)));
      return withHeading(await this.read(files, { ...request, paths: fromTop }, relative(top, here)));
    };
  }

  async restoreInstructions(commit: string): Promise<string> {
    const from = (await this.resolveBase(commit)) ?? commit;
    const changed = await this.listChangedPaths(from, commit);
    const paths = changed.filter(isInstruction);
    return this.forge.repository.edit(commit, {}, { from, paths });
  }

  async without(prompt: string, names: readonly string[], commit: string): Promise<string> {
    const { files } = await this.readFilesAt(commit);
    for (const path of names) {
      const real = await files.resolve(path);
      if (real === undefined) continue;
      const block = renderFile({ path, scope: ".", text: parseMarkdown((await files.read(real)) ?? "").text });
      return prompt.replace(block, () => `You have ${path} already.`);
    }
    return prompt;
  }

  /** For the folders that the task names, and those that the work so far has changed. */
  async renderSection({ epic, subtask, commit, base: given }: Prompt): Promise<Prompt["sections"][number]> {
    const base = given ?? (await this.resolveBase(commit));
    if (!base) return { title: TITLE, text: "" };
    const tasks = subtask ? [subtask] : (epic?.subtasks ?? []);
    const words = [epic, ...tasks].map((task) => `${task?.title} ${task?.description}`).join(" ");
    const changed = commit ? await this.listChangedPaths(base, commit) : [];
    const paths = [projectFolder(this.forge), ...tasks.flatMap(({ files }) => files), ...pathsIn(words), ...changed];
    const { files, paths: all } = await this.readFilesAt(base);
    const text = await this.read(files, { paths });

    // An external agent's tool calls don't pass through Forge, so the prompt lists the other instruction files.
    const isElsewhere = (file: string) => {
      const folder = posix.dirname(file).replace(/(^|\/)\.claude$/, "") || ".";
      return folder !== "." && !paths.some((path) => posix.normalize(`${path}/`).startsWith(`${folder}/`));
    };
    const others = subtask ? all.filter((path) => path.endsWith(".md") && isInstructionFile(path)) : [];
    const elsewhere = this.options.characters > 0 ? someOf(others.filter(isElsewhere), 20) : "";
    const hint = elsewhere && `Before you change a file below one of these, read it: ${elsewhere}`;
    const edited = subtask ? "" : someOf(changed.filter(isInstruction));
    const caveat = edited && `The change edits ${edited}. Judge that from the diff: your checkout has the base's.`;
    return { title: TITLE, text: [text, hint, caveat].filter(Boolean).join("\n\n") };
  }

  /**
   * A worker's commits aren't on the target until they land, so the last commit that both share is one that no worker
   * wrote. A machine that only builds has no such branch: its HEAD is the commit that the engine's config came from.
   */
  private async resolveBase(commit?: string): Promise<string | undefined> {
    const repository = this.repository();
    const target = this.options.target() || this.forge.config.project.target;
    const branch = target ? await repository?.read.resolveCommit(`refs/heads/${target}`) : undefined;
    const tip = branch ?? (await repository?.read.resolveCommit("HEAD"));
    if (!tip || !commit || commit === tip) return tip;
    return (await repository?.gitOrUndefined(["merge-base", tip, commit])) ?? tip;
  }

  /** Models can be asked outside any repository. */
  private repository(): Repository | undefined {
    try {
      return this.forge.repository;
    } catch {
      return undefined;
    }
  }

  private async readFilesAt(commit: string): Promise<{ files: InstructionSource; paths: readonly string[] }> {
    if (this.lastRead?.commit === commit) return this.lastRead;
    const tree = await readTree(this.forge.repository, commit);
    this.lastRead = { commit, files: filesInTree(this.forge.repository, tree), paths: tree.paths };
    return this.lastRead;
  }

  private async listChangedPaths(base: string, commit: string): Promise<string[]> {
    if (base === commit) return [];
    return splitNul(await this.forge.repository.git(["diff-tree", "-r", "-z", "--name-only", base, commit]));
  }

  private async read(files: InstructionSource, request: InstructionRequest, workingFolder = ""): Promise<string> {
    const { paths = [], alreadySent = "", characters } = request;
    const found = relativeToFolder(workingFolder, await discover(files, paths));
    const limit = Math.min(characters ?? Infinity, this.options.characters);
    const { text, cut } = render(found, alreadySent, limit);
    for (const file of found.unreadable)
      this.warn(file, `${file} is not UTF-8 text of at most 2 MB, so no role gets it.`);
    const remedy = limit < this.options.characters ? "use a larger model" : "raise context_budgets.instructions";
    for (const file of cut) this.warn(file, `${file} doesn't fit in a prompt whole. Shorten it, or ${remedy}.`);
    return text;
  }

  private warn(file: string, notice: string): void {
    if (!this.warned.has(file)) this.forge.emit({ type: "instructions_incomplete", file, notice });
    this.warned.add(file);
  }
}

/** Makes the paths relative to the agent's working folder. */
function relativeToFolder(folder: string, { files, skills, unreadable }: Discovered): Discovered {
  const from = (path: string) => posix.relative(folder, path) || ".";
  return {
    files: files.map((file) => ({ ...file, path: from(file.path), scope: from(file.scope) })),
    skills: skills.map((skill) => ({ ...skill, path: from(skill.path) })),
    unreadable: unreadable.map(from),
  };
}

const isInstruction = (path: string) => isInstructionFile(path) || isRuleOrSkill(path);

const withHeading = (text: string) => text && `## ${TITLE}\n${text}`;
