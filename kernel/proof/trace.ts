import { readdir, rm } from "node:fs/promises";
import type { Trace } from "../contracts/results.js";
import { MARKS_FOLDER, type Overlay } from "../contracts/toolchain.js";
import { makeScratch } from "../journal/scratch.js";
import type { Suite } from "./suite.js";

/**
 * Tests an overlay whose code leaves marks. The folder's path is written into the code, so a subprocess finds it
 * whatever its variables and working directory are.
 */
export async function trace(
  suite: Suite,
  cacheFolder: string,
  overlay: Overlay,
  treeOf: (overlay: Overlay) => Promise<string>,
): Promise<Trace> {
  const folder = await makeScratch(cacheFolder);
  try {
    const escaped = JSON.stringify(folder).slice(1, -1);
    const edits = Object.entries(overlay.edits ?? {}).map(([path, text]) => [
      path,
      typeof text === "string" ? text.replaceAll(MARKS_FOLDER, () => escaped) : text,
    ]);
    const tree = await treeOf({ ...overlay, edits: Object.fromEntries(edits) });
    const run = await suite.writingTo(folder).run(tree, overlay.only);
    return { run, marks: await readdir(folder) };
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
