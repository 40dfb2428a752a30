import type { Plugin } from "forge-agent";
import { notifier } from "../notices.js";
import { findOpenedPaths } from "./surroundings.js";

export default {
  name: "isolation-os",
  apiVersion: 1,
  description: "Runs commands in the system's sandbox: bubblewrap on Linux, Seatbelt on macOS.",
  permissions: ({ config, home }) => findOpenedPaths(config, home),
  apply(forge) {
    const notify = notifier(forge);
    forge.provide("isolation.os", async () => (await import("./open.js")).openSandbox(forge, notify));
  },
} satisfies Plugin;
