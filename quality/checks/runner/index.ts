import type { Plugin } from "forge-agent";
import { runInPool } from "./static-checks.js";

export default {
  name: "proof-checks",
  apiVersion: 1,
  description: "Runs the static checks in the thread pool.",
  required: true,
  apply(forge) {
    forge.provide("proof-checks", () => (checks, change, signal) => runInPool(forge, checks, change, signal));
  },
} satisfies Plugin;
