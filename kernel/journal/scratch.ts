import { mkdir, mkdtemp, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { readStartTime } from "./locks.js";

/** A new folder in the cache, named for this process so that it can be swept if the process is killed. */
export async function makeScratch(cacheFolder: string): Promise<string> {
  await mkdir(join(cacheFolder, "scratch"), { recursive: true });
  return mkdtemp(join(cacheFolder, "scratch", `${process.pid}-`));
}

export async function sweepScratch(cacheFolder: string): Promise<void> {
  for (const name of await readdir(join(cacheFolder, "scratch")).catch(() => []))
    if (!readStartTime(Number.parseInt(name, 10)))
      await rm(join(cacheFolder, "scratch", name), { recursive: true, force: true });
}
