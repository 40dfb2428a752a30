import { type CodeGraph, withinTokens } from "forge-agent/api";
import { indexBy, someOf } from "#shared";

const SYMBOLS_OF_A_FILE = 15;

/** The signatures that the product's files export, a file at a time, for as many files as fit. */
export function exportList(graph: CodeGraph, paths: readonly string[], tokens: number): string {
  const entries = [...new Set(paths)].flatMap((path) => {
    if (graph.isTest(path)) return [];
    const exports = graph.exportsOf(path);
    const membersOf = indexBy(exports, ({ kind, owner }) => (kind === "member" && owner ? [owner] : []));
    const all = exports.filter(({ kind }) => kind !== "member");
    const weightOf = ({ owner }: (typeof all)[number]) => Number(!owner);
    const shown = new Set(all.toSorted((a, b) => weightOf(b) - weightOf(a)).slice(0, SYMBOLS_OF_A_FILE));
    const lines = all
      .filter((symbol) => shown.has(symbol))
      .map(({ name, owner, signature }) => {
        const members = membersOf(name).map((member) => member.name);
        return `${owner ? "    " : "  "}${signature}${members.length > 0 ? ` [${someOf(members, 12)}]` : ""}`;
      });
    const rest = all.length > shown.size ? [`  and ${all.length - shown.size} more`] : [];
    return lines.length > 0 ? [path, ...lines, ...rest].join("\n") : [];
  });
  return withinTokens(entries, tokens);
}
