import type { Plugin } from "forge-agent";
import { Pause } from "./pause.js";
import { Scheduler } from "./scheduler.js";

export default {
  name: "scheduler",
  apiVersion: 1,
  description: "Starts each epic when its dependencies are done and there is room for it.",
  required: true,
  apply(forge) {
    const pause = new Pause();
    forge.onEvent((event) => pause.follow(event));
    forge.provide("scheduler", () => (engine) => new Scheduler(forge, engine, pause).run());
  },
} satisfies Plugin;
