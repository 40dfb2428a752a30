import { type Plugin, runProcess } from "forge-agent";

export default {
  name: "isolation-none",
  apiVersion: 1,
  description: "Runs commands with a minimal environment, and no sandbox.",
  apply(forge) {
    forge.provide("isolation.none", () => ({ name: "none", run: runProcess }));
  },
} satisfies Plugin;
