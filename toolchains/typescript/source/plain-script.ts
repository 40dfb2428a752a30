import { nodesOf, parse } from "forge-agent/kit";
import { chainOf } from "./tests.js";

/**
 * node:test reports a file that declares no test as one that passed. That is true of a script of plain assertions, and
 * false of an empty file, or of one that left before its tests ran.
 */
export function isPlainScript(path: string, text: string | null): boolean {
  const root = parse(path, text ?? "");
  if (!root) return false;
  const modules = nodesOf(root, "string_fragment").map((node) => node.text());
  const calls = nodesOf(root, "call_expression").map((call) => chainOf(call.field("function")));
  const asserts = modules.some((name) => /^((node:)?assert(\/strict)?|chai)$/.test(name));
  const acts = calls.some(([name]) => name !== "require");
  return asserts && acts && !modules.includes("node:test") && !calls.some((chain) => chain.at(-1) === "exit");
}
