import type { Dialect, InlineTests, Splice } from "./dialect.js";
import { extentOf, type Source } from "./source-file.js";
import { excerpt, holds, splice } from "./text.js";

export const inlineTestsOf = (dialect: Dialect, source: Source | undefined): InlineTests[] =>
  (dialect.inlineTests && source?.root && dialect.inlineTests(source.root, source.path)) || [];

/** Where inline tests are taken from, and where they go. */
export interface Graft {
  /** The product files that get the tests, and those that give them. */
  targets: Source[];
  sources: Source[];
  /** The path of the target that corresponds to a source. */
  targetPath(path: string): string;
  /** The renames to apply to a source's tests, and to the key of a block. */
  editsOf(source: Source): Splice[];
  keyOf(key: string): string;
}

/** Replaces the inline tests of the targets with those of the sources. Returns each target's new text. */
export function graftInlineTests(
  dialect: Dialect,
  { targets, sources, targetPath, editsOf, keyOf }: Graft,
): Map<string, string> {
  const testsIn = (source: Source, block: InlineTests) =>
    source.tests.filter((test) => holds(block, extentOf(test))).map(({ name }) => name);
  const slots = targets.flatMap((target) =>
    inlineTestsOf(dialect, target).map((block) => ({ target, block, text: undefined as string | undefined })),
  );
  const incoming = sources.flatMap((source) => {
    const blocks = inlineTestsOf(dialect, source);
    const edits = blocks.length > 0 ? editsOf(source) : [];
    return blocks.map((block) => ({ source, block, text: excerpt(source.text, block, edits) }));
  });
  const fill = (text: string, fits: (slot: (typeof slots)[number]) => boolean) => {
    const slot = slots.find((one) => one.text === undefined && fits(one));
    if (slot) slot.text = text;
    return slot !== undefined;
  };
  const placeInOwnFile = ({ source, block, text }: (typeof incoming)[number]) =>
    fill(text, (slot) => slot.target.path === targetPath(source.path) && slot.block.key === keyOf(block.key));
  // Tests may have moved to another file, with the code that they test.
  const placeInAnyFile = ({ source, block, text }: (typeof incoming)[number]) => {
    if (block.attached) return fill(text, (slot) => slot.block.key === keyOf(block.key));
    const names = testsIn(source, block);
    return fill(text, (slot) => testsIn(slot.target, slot.block).some((name) => names.includes(name)));
  };
  const unplaced = incoming.filter((tests) => !placeInOwnFile(tests)).filter((tests) => !placeInAnyFile(tests));
  return new Map(
    targets.map((target) => {
      const filled = slots.filter((slot) => slot.target === target).map(({ block, text = "" }) => ({ ...block, text }));
      const appended = unplaced.filter(
        ({ source, block }) => !block.attached && targetPath(source.path) === target.path,
      );
      return [target.path, splice(target.text, filled) + appended.map(({ text }) => `\n${text}\n`).join("")];
    }),
  );
}
