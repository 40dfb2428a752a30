import { existsSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import { isDeepStrictEqual } from "node:util";
import {
  Config,
  Consent,
  type ConsentOptions,
  codePermission,
  findConfig,
  isCode,
  loadPlugin,
  type Plugin,
  pluginPermission,
  Repository,
  readTextFile,
  UsageError,
  validate,
} from "forge-agent";
import { parse } from "yaml";
import { z } from "zod";
import { type Place, placeInCode, placeInData, withItem, withoutItem } from "./list-edits.js";

export type Entry = Config["plugins"][number];
type Key = "plugins" | "disable";

export const specOf = (entry: Entry): string => (typeof entry === "string" ? entry : entry.use);
export const isPath = (spec: string): boolean => /^[./]/.test(spec);

const Lists = z.looseObject({ plugins: Config.shape.plugins, disable: Config.shape.disable });

/** The config's lists of plugins, read without loading any: a broken one must not keep itself from being removed. */
export class PluginConfig {
  private constructor(
    readonly root: string,
    readonly home: string,
    readonly file: string,
    readonly lists: Record<Key, Entry[]>,
    private readonly consent: Consent,
  ) {}

  static async find(given: string, options?: ConsentOptions): Promise<PluginConfig> {
    if (!existsSync(given)) throw new UsageError(`${given} doesn't exist. Name a folder.`);
    const cwd = realpathSync(given);
    const repository = await Repository.open(cwd);
    const consent = new Consent(repository, options);
    const { home, document } = await findConfig(cwd, repository.root, consent);
    return new PluginConfig(
      repository.root,
      home,
      document.file,
      validate({ ...document, truncated: [] }, Lists),
      consent,
    );
  }

  load(spec: string): Promise<Plugin> {
    return loadPlugin(spec, this.folders);
  }

  /** The name of each listed plugin, where it is allowed and loads. */
  names(): Promise<(string | undefined)[]> {
    const nameOf = async (entry: Entry) => {
      const missing = await this.consent.findMissing([await pluginPermission(entry, this.folders)], this.home);
      return missing.length > 0 ? undefined : (await this.load(specOf(entry)).catch(() => undefined))?.name;
    };
    return Promise.all(this.lists.plugins.map(nameOf));
  }

  /** Remembers that the user asked for this plugin. */
  async allow(entry: Entry): Promise<void> {
    await this.consent.grant([await pluginPermission(entry, this.folders)], this.home);
  }

  private get folders(): string[] {
    return [this.home, dirname(this.file)];
  }

  add(entry: Entry, remark?: string): Promise<void> {
    const byHand = `Add ${JSON.stringify(entry)} to \`plugins\` there by hand.`;
    return this.edit("plugins", [...this.lists.plugins, entry], byHand, (text, place) =>
      withItem(text, place, "plugins", entry, remark),
    );
  }

  remove(key: Key, index: number): Promise<void> {
    const byHand = `Take ${JSON.stringify(this.lists[key][index])} out of \`${key}\` there by hand.`;
    return this.edit(key, this.lists[key].toSpliced(index, 1), byHand, (text, place) =>
      withoutItem(text, place, index),
    );
  }

  /** Writes the file only if the edit gives the list that is wanted. */
  private async edit(key: Key, wanted: Entry[], byHand: string, change: (text: string, place: Place) => string) {
    if (existsSync(this.file)) readTextFile(this.file).requireUtf8();
    const saved = existsSync(this.file) ? readFileSync(this.file, "utf8") : "";
    const mark = saved.startsWith("\uFEFF") ? "\uFEFF" : "";
    const text = saved.slice(mark.length) || (this.file.endsWith(".json") ? "{}\n" : "");
    const path = basename(this.file) === "package.json" ? ["forge", key] : [key];
    const place = isCode(this.file) ? await placeInCode(this.file, text, key) : placeInData(text, path);
    // A list in code that spreads another has fewer items than entries.
    const isPlain = place && ("items" in place ? place.items.length : 0) === this.lists[key].length;
    const edited = isPlain ? change(text, place) : undefined;
    if (edited === undefined || !(isCode(this.file) || holds(edited, path, wanted)))
      throw new UsageError(`${this.file}: \`${key}\` is not a plain list, so Forge leaves it alone. ${byHand}`);
    mkdirSync(dirname(this.file), { recursive: true });
    writeFileSync(this.file, mark + edited);
    this.lists[key] = wanted;
    // It was allowed before this edit, which is the user's own.
    if (isCode(this.file)) await this.consent.grant([codePermission(this.file)], this.home);
  }
}

function holds(text: string, path: readonly string[], wanted: Entry[]): boolean {
  try {
    const list = path.reduce((data, key) => data?.[key], parse(text, { merge: true }));
    return isDeepStrictEqual(Config.shape.plugins.parse(list ?? []), wanted);
  } catch {
    return false;
  }
}
