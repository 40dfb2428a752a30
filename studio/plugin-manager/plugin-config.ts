import { existsSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { type Plugin, Repository, UsageError } from "forge-agent";
import { parse } from "yaml";
import { z } from "zod";
import { codePermission, findConfig, isCode, readTextFile, validate } from "#config";
import { Consent, type ConsentOptions, loadPlugin, pluginPermission } from "#internal";
import { Config } from "#kernel";
import { insertItem, type ListLocation, locateListInCode, locateListInData, removeItem } from "./list-edits.js";

export type Entry = Config["plugins"][number];
type Key = "plugins" | "disable";

export const pluginSpec = (entry: Entry): string => (typeof entry === "string" ? entry : entry.use);
export const isPath = (spec: string): boolean => /^[./]/.test(spec);

const Lists = z.looseObject({ plugins: Config.shape.plugins, disable: Config.shape.disable });

/** Edits the config's plugin lists without loading the plugins, so that a broken plugin can still be removed. */
export class PluginConfig {
  private constructor(
    readonly root: string,
    readonly home: string,
    readonly file: string,
    readonly lists: Record<Key, Entry[]>,
    private readonly consent: Consent,
  ) {}

  static async find(given: string, options?: ConsentOptions): Promise<PluginConfig> {
    if (!existsSync(given)) throw new UsageError(`${given} doesn't exist. Pass an existing folder.`);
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

  /** Returns each listed plugin's name, or undefined if it isn't allowed or fails to load. */
  names(): Promise<(string | undefined)[]> {
    const loadName = async (entry: Entry) => {
      const missing = await this.consent.findMissing([await pluginPermission(entry, this.folders)], this.home);
      return missing.length > 0 ? undefined : (await this.load(pluginSpec(entry)).catch(() => undefined))?.name;
    };
    return Promise.all(this.lists.plugins.map(loadName));
  }

  /** Remembers that the user asked for this plugin. */
  async allow(entry: Entry): Promise<void> {
    await this.consent.grant([await pluginPermission(entry, this.folders)], this.home);
  }

  private get folders(): string[] {
    return [this.home, dirname(this.file)];
  }

  add(entry: Entry, comment?: string): Promise<void> {
    const manualHint = `Add ${JSON.stringify(entry)} to \`plugins\` there by hand.`;
    return this.edit("plugins", [...this.lists.plugins, entry], manualHint, (text, location) =>
      insertItem(text, location, "plugins", entry, comment),
    );
  }

  remove(key: Key, index: number): Promise<void> {
    const manualHint = `Remove ${JSON.stringify(this.lists[key][index])} from \`${key}\` there by hand.`;
    return this.edit(key, this.lists[key].toSpliced(index, 1), manualHint, (text, location) =>
      removeItem(text, location, index),
    );
  }

  /** Writes the file only if the edit gives the list that is wanted. */
  private async edit(
    key: Key,
    wanted: Entry[],
    manualHint: string,
    change: (text: string, location: ListLocation) => string,
  ) {
    if (existsSync(this.file)) readTextFile(this.file).requireUtf8();
    const saved = existsSync(this.file) ? readFileSync(this.file, "utf8") : "";
    const bom = saved.startsWith("\uFEFF") ? "\uFEFF" : "";
    const text = saved.slice(bom.length) || (this.file.endsWith(".json") ? "{}\n" : "");
    const path = basename(this.file) === "package.json" ? ["forge", key] : [key];
    const location = isCode(this.file) ? await locateListInCode(this.file, text, key) : locateListInData(text, path);
    // A list in code that spreads another has fewer items than entries.
    const isPlain = location && ("items" in location ? location.items.length : 0) === this.lists[key].length;
    const edited = isPlain ? change(text, location) : undefined;
    if (edited === undefined || !(isCode(this.file) || hasList(edited, path, wanted)))
      throw new UsageError(`${this.file}: \`${key}\` is not a plain list, so Forge can't edit it. ${manualHint}`);
    mkdirSync(dirname(this.file), { recursive: true });
    writeFileSync(this.file, bom + edited);
    this.lists[key] = wanted;
    // The user allowed this file and asked for this edit, so don't ask again.
    if (isCode(this.file)) await this.consent.grant([codePermission(this.file)], this.home);
  }
}

function hasList(text: string, path: readonly string[], wanted: Entry[]): boolean {
  try {
    const list = path.reduce((data, key) => data?.[key], parse(text, { merge: true }));
    return isDeepStrictEqual(Config.shape.plugins.parse(list ?? []), wanted);
  } catch {
    return false;
  }
}
