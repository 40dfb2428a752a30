import type { Plugin } from "forge-agent";

export default {
  name: "parser",
  apiVersion: 1,
  description: "Gives checks their syntax trees, in six languages.",
  required: true,
  apply: (forge) => forge.provide("parser", () => new URL("../toolchains/kit/syntax.js", import.meta.url).href),
} satisfies Plugin;
