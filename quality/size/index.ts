import { type Change, type FileChange, type Forge, MAX_TEXT_BYTES, type Plugin, type Size } from "forge-agent";
import { isDocumentation } from "forge-agent/api";
import { Renames } from "./renames.js";

const SNAPSHOT = /\.(snap|ambr|golden)$|\.(approved|verified)\.\w+$|(^|\/)__snapshots__\//;

function isProduct(forge: Forge, path: string): boolean {
  const isSupport = forge.isGenerated(path) || isDocumentation(path) || SNAPSHOT.test(path);
  return !isSupport && ["code", "other"].includes(forge.roleOf(path));
}

/** A moved file counts for what changed in it, and a binary file has no lines. */
export function productSize(forge: Forge, { files, head }: Change): Size {
  const byPath = new Map(files.map((file) => [file.path, file]));
  const movedAway = new Set(files.map(({ movedFrom }) => movedFrom));
  const renames = new Renames(files);
  const isBinary = ({ path, before, after }: FileChange) =>
    before === null && after === null && forge.roleOf(path) === "other" && (head.size(path) ?? 0) <= MAX_TEXT_BYTES;

  const size = { lines: 0, files: 0 };
  for (const file of files.filter(({ path }) => !movedAway.has(path) && isProduct(forge, path))) {
    if (isBinary(file)) {
      size.files++;
      continue;
    }
    const { before } = byPath.get(file.movedFrom ?? file.path) ?? file;
    const lines = file.churn - 2 * renames.countRenamedLines({ ...file, before });
    size.lines += lines;
    if (lines > 0) size.files++;
  }
  return size;
}

export default {
  name: "size",
  apiVersion: 1,
  description: "Measures a change for the size limits: its product code, without tests, docs or what follows a rename.",
  required: true,
  apply(forge) {
    forge.provide("size", () => (change) => productSize(forge, change));
  },
} satisfies Plugin;
