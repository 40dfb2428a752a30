import type { Change, FileChange, Forge, Plugin } from "forge-agent";
import { MAX_TEXT_BYTES, type Size } from "#kernel";
import { isDocumentation } from "#shared";
import { withoutInlineTests } from "./inline-tests.js";
import { Renames } from "./renames.js";

const SNAPSHOT = /\.(snap|ambr|golden)$|\.(approved|verified)\.\w+$|(^|\/)__snapshots__\//;

function isProduct(forge: Forge, path: string): boolean {
  const isSupport = forge.isGenerated(path) || isDocumentation(path) || SNAPSHOT.test(path);
  return !isSupport && ["code", "other"].includes(forge.roleOf(path));
}

/** A moved file counts for what changed in it, and a binary file has no lines. */
async function productSize(forge: Forge, { files, head }: Change): Promise<Size> {
  const byPath = new Map(files.map((file) => [file.path, file]));
  const movedAway = new Set(files.map(({ movedFrom }) => movedFrom));
  const isBinary = ({ path, before, after }: FileChange) =>
    before === null && after === null && forge.roleOf(path) === "other" && (head.size(path) ?? 0) <= MAX_TEXT_BYTES;

  const product = files.filter(({ path }) => !movedAway.has(path) && isProduct(forge, path));
  const texts = await Promise.all(
    product
      .filter((file) => !isBinary(file))
      .map((file) => withoutInlineTests({ ...file, before: (byPath.get(file.movedFrom ?? file.path) ?? file).before })),
  );
  const lines = new Renames(files).countOtherLines(texts).filter((count) => count > 0);
  return { lines: lines.reduce((sum, count) => sum + count, 0), files: lines.length + product.length - texts.length };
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
