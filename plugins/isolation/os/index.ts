import type { Plugin } from "forge-agent";
import { findOpenedPaths } from "./surroundings.js";

export default {
  name: "isolation-os",
  apiVersion: 1,
  description: "Runs commands in the system's sandbox: bubblewrap on Linux, Seatbelt on macOS.",
  permissions: ({ config }) => findOpenedPaths(config),
  apply(forge) {
    forge.provide("isolation.os", async () => (await import("./open.js")).openSandbox(forge));
  },
} satisfies Plugin;
