import { posix } from "node:path";
import picomatch from "picomatch";
import { type InstructionSource, isOutsideRoot } from "./files.js";
import { type Markdown, normalizeText, parseMarkdown } from "./markdown.js";

export interface InstructionFile {
  path: string;
  /** The folder that it applies to. */
  scope: string;
  text: string;
  isImport: boolean;
}

export interface Skill {
  name: string;
  description: string;
  path: string;
}

export interface Discovered {
  /** From the top down, each file before its imports. */
  files: InstructionFile[];
  skills: Skill[];
  /** Files that should have been read, and aren't text. */
  unreadable: string[];
}

const OVERRIDE = "AGENTS.override.md";
const CLAUDE_FILES = ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"];
const RULES_FOLDER = ".claude/rules";
const SKILL_FOLDERS = [".agents/skills", ".claude/skills"];
const IMPORT_DEPTH = 5;
const MAX_DESCRIPTION_LENGTH = 1024;

export const isInstructionFile = picomatch(
  [OVERRIDE, "AGENTS.md", ...CLAUDE_FILES].map((name) => `**/${name}`),
  { dot: true },
);
export const isRuleOrSkill = picomatch(
  [RULES_FOLDER, ...SKILL_FOLDERS].flatMap((folder) => [`**/${folder}`, `**/${folder}/**`]),
  { dot: true },
);

/** Finds the instructions for these paths: those of the top folder, and of each folder above one of the paths. */
export async function discover(source: InstructionSource, paths: readonly string[]): Promise<Discovered> {
  const involved = paths.map((path) => posix.join(path, ".").replace(/\/$/, "")).filter((path) => !isOutsideRoot(path));
  const discovery = new Discovery(source, involved);
  for (const folder of ancestorFolders(involved)) await discovery.addFolder(folder);
  return discovery.found;
}

/** A path may itself name a folder, so it counts as one. Sorting puts each folder before those inside it. */
function ancestorFolders(paths: readonly string[]): string[] {
  const folders = new Set<string>();
  for (const path of paths) for (let folder = path; folder !== "."; folder = posix.dirname(folder)) folders.add(folder);
  return [".", ...[...folders].sort()];
}

const covers = (scope: string, folder: string) => scope === "." || `${folder}/`.startsWith(`${scope}/`);

class Discovery {
  readonly found: Discovered = { files: [], skills: [], unreadable: [] };
  private readonly visited = new Set<string>();

  constructor(
    private readonly source: InstructionSource,
    private readonly involved: readonly string[],
  ) {}

  async addFolder(scope: string): Promise<void> {
    const at = (name: string) => posix.join(scope, name);
    const override = await this.load(at(OVERRIDE));
    const agents = override?.text ? OVERRIDE : "AGENTS.md";
    for (const name of [agents, ...CLAUDE_FILES]) await this.addFile(at(name), scope, 0);
    for (const rule of await this.findMarkdownFiles(at(RULES_FOLDER)))
      if (this.applies((await this.load(rule))?.fields.paths, scope)) await this.addFile(rule, scope, 0);
    for (const folder of SKILL_FOLDERS) await this.addSkills(at(folder));
  }

  /** False if there is no such file. */
  private async addFile(path: string, scope: string, depth: number): Promise<boolean> {
    const file = await this.load(path, depth > 0);
    if (!file) return false;
    const visit = `${scope}\0${file.real}`;
    if (this.visited.has(visit)) return true;
    this.visited.add(visit);

    const { text, real } = file;
    const isCopy = this.found.files.some((other) => other.text === text && covers(other.scope, scope));
    if (text && !isCopy) this.found.files.push({ path, scope, text, isImport: depth > 0 });
    for (const written of depth < IMPORT_DEPTH ? file.imports : []) {
      // These name the user's own files, which no repository may send to a model.
      if (/^[/~]/.test(written)) continue;
      const withoutPunctuation = written.replace(/[.,;:!?)]+$/, "");
      for (const name of new Set([written, withoutPunctuation]))
        if (await this.addFile(posix.join(posix.dirname(real), name), scope, depth + 1)) break;
    }
    return true;
  }

  private async load(path: string, isImport = false): Promise<(Markdown & { real: string }) | undefined> {
    const real = await this.source.resolve(path);
    const content = real === undefined ? undefined : await this.source.read(real);
    if (content === null && !this.found.unreadable.includes(path)) this.found.unreadable.push(path);
    if (real === undefined || typeof content !== "string") return undefined;
    // In JSON or code, `#` starts no heading and `@` no import.
    if (isImport && !/^(|\.md|\.mdc|\.mdx|\.markdown|\.txt)$/i.test(posix.extname(real)))
      return { real, fields: {}, text: normalizeText(content).trim(), imports: [] };
    return { real, ...parseMarkdown(content) };
  }

  /** A rule's `paths` are globs, as a list or separated by commas. A rule without any always applies. */
  private applies(paths: unknown, scope: string): boolean {
    const listed = [paths].flat().filter((glob) => typeof glob === "string");
    const globs = listed.flatMap((text) => text.split(/,(?![^{]*})/)).flatMap((glob) => glob.trim() || []);
    if (globs.length === 0) return true;
    // As in .gitignore, a name with no slash matches at any depth, and a folder matches all in it.
    const anchored = globs.map((glob) => (glob.includes("/") ? glob.replace(/^\/|\/$/g, "") : `**/${glob}`));
    const matches = picomatch(
      anchored.flatMap((glob) => (glob ? [glob, `${glob}/**`] : [])),
      { dot: true },
    );
    return this.involved.some((path) => covers(scope, path) && matches(posix.relative(scope, path)));
  }

  private async findMarkdownFiles(folder: string, seen = new Set<string>()): Promise<string[]> {
    const real = await this.source.resolve(folder);
    if (real === undefined || seen.has(real)) return [];
    seen.add(real);
    const found: string[] = [];
    for (const name of await this.source.list(real)) {
      const path = posix.join(folder, name);
      found.push(...(name.endsWith(".md") ? [path] : await this.findMarkdownFiles(path, seen)));
    }
    return found;
  }

  private async addSkills(folder: string): Promise<void> {
    const real = await this.source.resolve(folder);
    for (const entry of real === undefined ? [] : await this.source.list(real)) {
      const skill = await this.load(posix.join(folder, entry, "SKILL.md"));
      if (!skill || skill.fields["disable-model-invocation"] === true) continue;
      const oneLine = (value: unknown) => (typeof value === "string" ? value.replace(/\s+/g, " ").trim() : "");
      const name = oneLine(skill.fields.name) || entry;
      const firstParagraph = skill.text.split(/\n{2,}/).find((paragraph) => !paragraph.startsWith("#"));
      const description = (oneLine(skill.fields.description) || oneLine(firstParagraph)).slice(
        0,
        MAX_DESCRIPTION_LENGTH,
      );
      const isCopy = this.found.skills.some((other) => other.name === name && other.description === description);
      if (description && !isCopy) this.found.skills.push({ name, description, path: skill.real });
    }
  }
}
