import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, rename, rm, stat, utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Repository } from "forge-agent";
import { LRUCache } from "lru-cache";
import { type Cache, digest, makeScratch, settleAll } from "#kernel";
import { copyObjects, listObjects } from "./pack.js";

/** Less history than this is copied for each sandbox. More is kept as a layer. */
const MIN_LAYER_BYTES = 1_000_000;
const MAX_LAYERS = 8;
const UNUSED_LAYER_MS = 14 * 24 * 3600 * 1000;
/** Recent commits get amended and rebased, so the bulk of the history is kept apart from them. */
const RECENT_COMMITS = 50;

/** An object folder that never changes. With the layers below it, it holds all that its tips reach. */
interface Layer {
  name: string;
  below: string;
  tips: string[];
  created: number;
}

/** What some commits reach: the layers that hold most of it, and a pack of the rest. */
interface History {
  folders: string[];
  packFiles: { name: string; bytes: Buffer }[];
}

const packed = new LRUCache<string, Promise<History>>({ max: 4 });

export interface ObjectRequest {
  /** Absent before the first commit. */
  commit?: string;
  /** What tags and other refs point to. */
  refs: string[];
  /** Files that no commit holds, so that no other sandbox may see them: a tree, or the user's index. */
  uncommitted?: { tree: string } | "index";
}

/**
 * Gives a sandbox the git objects that its history reaches, and no others. The user's own store also holds stashes,
 * dropped commits, and the untracked files of every snapshot.
 */
export class ObjectStore {
  private readonly folder: string;

  constructor(
    private readonly repository: Repository,
    private readonly cache: Cache,
  ) {
    this.folder = join(cache.folder, "history");
  }

  /** Returns the shared object folders that the request may read, and copies the rest of it into the object folder `to`. */
  async provide({ commit, refs, uncommitted }: ObjectRequest, to: string): Promise<string[]> {
    const head = commit ? [commit] : [];
    const [history] = await settleAll([this.readHistory(head, refs), this.copyUncommitted(head, uncommitted, to)]);
    await Promise.all(history.packFiles.map(({ name, bytes }) => writeFile(join(to, "pack", name), bytes)));
    await Promise.all(history.folders.map((folder) => utimes(folder, new Date(), new Date())));
    return history.folders;
  }

  private async copyUncommitted(head: string[], what: ObjectRequest["uncommitted"], to: string): Promise<void> {
    const committed = head.map((id) => `^${id}^{tree}`);
    const list = () => {
      if (what === "index") return listObjects(this.repository, committed, ["--indexed-objects"]);
      return what ? listObjects(this.repository, [`${what.tree}^{tree}`, ...committed]) : Buffer.alloc(0);
    };
    await copyObjects(this.repository, await list(), to);
  }

  /** The sites of one proof all ask for the same history, so it is packed once. */
  private async readHistory(head: string[], refs: string[]): Promise<History> {
    // A partial clone gets a new pack whenever it fetches what it lacked.
    const packs = await readdir(join(this.repository.gitDir, "objects/pack")).catch(() => []);
    const key = digest([this.folder, await this.readBottomName(), packs, head, refs]);
    const history = await (packed.get(key) ?? this.packAndRemember(key, head, refs));
    // `forge clean` may have removed a layer since.
    return history.folders.every(existsSync) ? history : this.packAndRemember(key, head, refs);
  }

  private packAndRemember(key: string, head: string[], refs: string[]): Promise<History> {
    const packing = this.packHistory(head, refs);
    packed.set(key, packing);
    packing.catch(() => packed.delete(key));
    return packing;
  }

  private async packHistory(head: string[], refs: string[]): Promise<History> {
    const tips = [...head, ...refs];
    let layers = await this.findLayers(tips);
    if (await this.isLarge(tips, layers))
      layers = await this.cache.locks.withLock(this.folder, undefined, () => this.addLayers(head, refs));
    const scratch = await makeScratch(this.cache.folder);
    try {
      await copyObjects(this.repository, await listObjects(this.repository, beyond(layers, tips)), scratch);
      const read = async (name: string) => ({ name, bytes: await readFile(join(scratch, "pack", name)) });
      const packFiles = await Promise.all((await readdir(join(scratch, "pack"))).map(read));
      return { folders: layers.map(({ name }) => join(this.folder, name)), packFiles };
    } finally {
      await rm(scratch, { recursive: true, force: true });
    }
  }

  /** A stack of layers, from the bottom up, that holds nothing but what `tips` reach. */
  private async findLayers(tips: string[]): Promise<Layer[]> {
    const stack: Layer[] = [];
    const bottom = await this.readBottomName();
    for (const layer of await this.readLayers()) {
      // A newer layer takes the place of all that lay on the same one.
      const height = layer.below === bottom ? 0 : stack.findIndex(({ name }) => name === layer.below) + 1;
      const fits = height > 0 || layer.below === bottom;
      if (fits && (await this.reaches(tips, layer))) stack.splice(height, stack.length, layer);
    }
    return stack;
  }

  private async reaches(tips: string[], layer: Layer): Promise<boolean> {
    const same = new Set(tips);
    const others = layer.tips.filter((tip) => !same.has(tip));
    if (others.length === 0) return true;
    // It fails where git has since pruned a tip.
    return listObjects(this.repository, [...others, ...tips.map((tip) => `^${tip}`)], ["--max-count=1"]).then(
      (unreached) => unreached.length === 0,
      () => false,
    );
  }

  private async isLarge(tips: string[], layers: Layer[]): Promise<boolean> {
    const bytes = await listObjects(this.repository, beyond(layers, tips), ["--disk-usage"]);
    return Number(bytes.toString()) >= MIN_LAYER_BYTES;
  }

  private async addLayers(head: string[], refs: string[]): Promise<Layer[]> {
    const found = await this.findLayers([...head, ...refs]);
    const layers = found.length < MAX_LAYERS ? found : found.slice(0, 1);
    const older = await this.repository.git(
      ["rev-list", "--first-parent", `--skip=${RECENT_COMMITS}`, "-1", "--stdin"],
      { input: head.join("\n") },
    );
    for (const tips of [older ? [older] : [], head, refs])
      if (tips.length > 0 && (await this.isLarge(tips, layers))) layers.push(await this.writeLayer(tips, layers));
    await this.removeUnused(layers);
    return layers;
  }

  private async writeLayer(tips: string[], stack: Layer[]): Promise<Layer> {
    const below = stack.at(-1)?.name ?? (await this.readBottomName());
    const created = Date.now();
    const layer = { name: digest([below, tips, created]), below, tips, created };
    const scratch = await makeScratch(this.cache.folder);
    try {
      const objects = join(scratch, "objects");
      const ids = await listObjects(this.repository, beyond(stack, tips));
      await copyObjects(this.repository, ids, objects, { sync: true });
      await writeFile(join(objects, "layer.json"), JSON.stringify(layer));
      await mkdir(this.folder, { recursive: true });
      await rename(objects, join(this.folder, layer.name));
      return layer;
    } finally {
      await rm(scratch, { recursive: true, force: true });
    }
  }

  private async removeUnused(inUse: Layer[]): Promise<void> {
    for (const name of await readdir(this.folder).catch(() => [])) {
      const folder = join(this.folder, name);
      const isOld = Date.now() - (await stat(folder)).mtimeMs > UNUSED_LAYER_MS;
      if (isOld && !inUse.some((layer) => layer.name === name)) await rm(folder, { recursive: true, force: true });
    }
  }

  /** Oldest first. A damaged layer is left out, and so is made again. */
  private async readLayers(): Promise<Layer[]> {
    const read = (name: string): Promise<Layer[]> =>
      readFile(join(this.folder, name, "layer.json"), "utf8")
        .then((text) => [JSON.parse(text)])
        .catch(() => []);
    const layers = await Promise.all((await readdir(this.folder).catch(() => [])).map(read));
    return layers.flat().sort((a, b) => a.created - b.created);
  }

  /** What a tip reaches changes when a shallow clone is deepened, so each depth has layers of its own. */
  private async readBottomName(): Promise<string> {
    return digest(await readFile(join(this.repository.gitDir, "shallow"), "utf8").catch(() => ""));
  }
}

/** The revisions for what `tips` reach and the layers lack. */
const beyond = (layers: Layer[], tips: string[]): string[] => [
  ...tips,
  ...layers.flatMap((layer) => layer.tips.map((tip) => `^${tip}`)),
];
