import type { Plugin } from "forge-agent";
import { createNotifier } from "../notices.js";
import { findOpenedPaths } from "./host-paths.js";

export default {
  name: "isolation-os",
  apiVersion: 1,
  description: "Runs commands in the system's sandbox: bubblewrap on Linux, Seatbelt on macOS.",
  permissions: ({ config, home }) => findOpenedPaths(config, home),
  apply(forge) {
    const notify = createNotifier(forge);
    forge.provide("isolation.os", async () => (await import("./open.js")).openSandbox(forge, notify));
  },
} satisfies Plugin;
