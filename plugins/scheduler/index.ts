import type { Plugin } from "forge-agent";
import { Scheduler } from "./scheduler.js";

export default {
  name: "scheduler",
  apiVersion: 1,
  description: "Starts each epic when its dependencies are done and there is room for it.",
  required: true,
  apply(forge) {
    forge.provide("scheduler", () => (engine) => new Scheduler(forge, engine).run());
  },
} satisfies Plugin;
