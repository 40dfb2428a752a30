import type { Examination, Overlay, Run } from "forge-agent";
import { changedPaths } from "#kernel";

/** The head's tests, run on the base's code. */
export interface OnBase {
  run: Run;
  overlay: Overlay;
}

/** The tree that holds the base's code under the head's tests. Undefined if the change has no tests of its own. */
export function treeOnBase(examination: Examination): Promise<{ tree: string; overlay: Overlay } | undefined> {
  const { change, toolchain, reading, shared, treeOf } = examination;
  return shared("tree-on-base", async () => {
    const overlay = toolchain.testsOnBase ? await toolchain.testsOnBase(change, reading) : defaultOverlay(examination);
    const tree = overlay && (await treeOf(overlay));
    return overlay && tree && tree !== change.head.id ? { tree, overlay } : undefined;
  });
}

function defaultOverlay({ change, toolchain }: Examination): Overlay | undefined {
  const files = changedPaths(change, toolchain, "test").filter((path) => change.head.has(path));
  const product = changedPaths(change, toolchain, "code", "other");
  // A change to dependencies alone is the product's change.
  const restore = product.length > 0 ? product : changedPaths(change, toolchain, "runner", "lock");
  return files.length > 0 ? { restore, only: { files } } : undefined;
}

export async function runOnBase(examination: Examination): Promise<OnBase | undefined> {
  const { tree, overlay } = (await treeOnBase(examination)) ?? {};
  if (!tree || !overlay) return undefined;
  return { overlay, run: await examination.run(tree, { only: overlay.only, ownCommand: true }) };
}
