import { type Plugin, runProcess } from "forge-agent";
import { Strays } from "./strays.js";

export default {
  name: "isolation-none",
  apiVersion: 1,
  description: "Runs commands with a minimal environment, and no sandbox.",
  apply(forge) {
    forge.provide("isolation.none", () => {
      if (process.platform !== "linux") return { name: "none", run: runProcess };
      const strays = new Strays();
      forge.onClose(() => strays.end());
      return { name: "none", run: (command, options) => runProcess(command, strays.marked(options)) };
    });
  },
} satisfies Plugin;
