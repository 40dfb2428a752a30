import { type Plugin, runProcess } from "forge-agent";
import { OrphanReaper } from "./orphan-reaper.js";

export default {
  name: "isolation-none",
  apiVersion: 1,
  description: "Runs commands with a minimal environment, and no sandbox.",
  apply(forge) {
    forge.provide("isolation.none", () => {
      if (process.platform !== "linux") return { name: "none", run: runProcess };
      const reaper = new OrphanReaper();
      forge.onClose(() => reaper.reap());
      return { name: "none", run: (command, options) => runProcess(command, reaper.mark(options)) };
    });
  },
} satisfies Plugin;
