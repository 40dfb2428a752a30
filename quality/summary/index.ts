import type { Plugin } from "forge-agent";
import { summarizeFindings } from "./summarize.js";

export default {
  name: "proof-summary",
  apiVersion: 1,
  description: "Sorts a proof's findings, reports each cause once, and shortens long lists.",
  required: true,
  apply(forge) {
    forge.provide("proof-summary", () => summarizeFindings);
  },
} satisfies Plugin;
