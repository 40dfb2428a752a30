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
  /** The path of the host that stands for a donor. */
  targetPath(path: string): string;
  editsOf(donor: Source): Splice[];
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
  const incoming = sources.flatMap((donor) => {
    const blocks = inlineTestsOf(dialect, donor);
    const edits = blocks.length > 0 ? editsOf(donor) : [];
    return blocks.map((block) => ({ donor, block, text: excerpt(donor.text, block, edits) }));
  });
  const fill = (text: string, fits: (slot: (typeof slots)[number]) => boolean) => {
    const slot = slots.find((one) => one.text === undefined && fits(one));
    if (slot) slot.text = text;
    return slot !== undefined;
  };
  const unplaced = incoming
    .filter(
      ({ donor, block, text }) =>
        !fill(text, (slot) => slot.target.path === targetPath(donor.path) && slot.block.key === keyOf(block.key)),
    )
    // What has no place in its own file may have gone to another, with the code that it tests.
    .filter(({ donor, block, text }) => {
      const names = testsIn(donor, block);
      return !fill(text, (slot) =>
        block.attached
          ? slot.block.key === keyOf(block.key)
          : testsIn(slot.target, slot.block).some((name) => names.includes(name)),
      );
    });
  return new Map(
    targets.map((target) => {
      const filled = slots.filter((slot) => slot.target === target).map(({ block, text = "" }) => ({ ...block, text }));
      const appended = unplaced.filter(({ donor, block }) => !block.attached && targetPath(donor.path) === target.path);
      return [target.path, splice(target.text, filled) + appended.map(({ text }) => `\n${text}\n`).join("")];
    }),
  );
}
