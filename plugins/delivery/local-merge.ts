import type { Plugin } from "forge-agent";
import { STAGE } from "forge-agent/api";
import { fastForward } from "#shared";

export default {
  name: "local-merge",
  apiVersion: 1,
  description: "Fast-forwards the target to the proven commit, with its files where it is checked out.",
  apply(forge) {
    forge.hooks.merge.tapPromise({ name: "local-merge", stage: STAGE.merge.local }, async (proven) => {
      await fastForward(forge.repository, proven);
      return { kind: "landed", commit: proven.commit };
    });
  },
} satisfies Plugin;
