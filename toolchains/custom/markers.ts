import type { Change, Reading, Toolchain } from "forge-agent";
import { languageOf } from "forge-agent/kit";
import type { MarkedChange } from "#shared";

/** Code in a language that another toolchain can read gets that toolchain's markers. */
export async function markers(
  toolchains: readonly Toolchain[],
  change: Change,
  paths: string[],
  reading: Reading,
): Promise<MarkedChange> {
  const all: MarkedChange = { files: [], markers: [], edits: {}, stubs: {} };
  for (const other of toolchains) {
    const own = paths.filter((path) => languageOf(path) === other.name);
    const marked = own.length > 0 ? await other.markers?.(change, own, reading) : undefined;
    if (!marked) continue;
    all.files.push(...marked.files);
    all.markers.push(...marked.markers);
    Object.assign(all.edits, marked.edits);
    Object.assign(all.stubs, marked.stubs);
  }
  return all;
}
