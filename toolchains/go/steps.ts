import { sourceSteps } from "forge-agent/kit";
import type { SourceSteps } from "#kit";
import { followPackages, withPackageTests } from "./original-tests.js";
import { renamedSubtests } from "./subtests.js";

const common = sourceSteps(new URL("./dialect.js", import.meta.url).href);

/** The kit's steps, with what Go adds: subtests, and packages that are folders. */
export const steps: SourceSteps = {
  ...common,
  async successors(change, gone, added, reading) {
    const found = await common.successors(change, gone, added, reading);
    const claimed = new Set(Object.values(found));
    return {
      ...found,
      ...renamedSubtests(
        change,
        gone.filter(({ id }) => !found[id]),
        added.filter(({ id }) => !claimed.has(id)),
      ),
    };
  },
  async originalTests(change, keeps, reading) {
    const overlay = await common.originalTests(change, keeps, reading);
    return overlay && followPackages(change, withPackageTests(change, overlay));
  },
};
