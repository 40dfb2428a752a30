import type { Language } from "forge-agent/kit/syntax";
import { findKinds } from "./reading/expressions.js";
import { kindsIn } from "./reading/grammar.js";
import { changedLinesWith } from "./reading/lines.js";
import { onNewCode, suspectAt } from "./reading/novelty.js";
import { sourceOf } from "./reading/source.js";

/** What silences a tool without naming a rule, and the nodes beside comments in which it can stand. */
const BLANKETS: Record<Language, { says: RegExp; within?: string[] }> = {
  python: {
    says: /#\s*((type|pyright|ty):\s*ignore(?!\s*\[)|((ruff|flake8):\s*)?noqa(?!\s*:)|mypy:\s*ignore-errors|pylint:\s*(skip-file|disable\s*=\s*all\b))/i,
  },
  typescript: {
    says: /@ts-(nocheck|ignore)|(es|ox)lint-disable(-next-line|-line)?\s*(\*\/|--|$)|biome-ignore(-all|-start)? lint\s*:/,
  },
  go: { says: /\/\/\s*(nolint(:all\b|\s|$)|lint:file-ignore)/ },
  rust: {
    says: /allow\((.*[ ,])?(warnings|unused|clippy::(all|correctness))\s*[,)]/,
    within: ["attribute_item", "inner_attribute_item"],
  },
  java: {
    says: /SuppressWarnings\(.*"(all|PMD|checkstyle:all)"|CHECKSTYLE:\s*OFF\s*$|NOSONAR/,
    within: ["annotation"],
  },
  cpp: {
    says: /NOLINT(NEXTLINE|BEGIN)?(\(\*\)|\s|$)|pragma\s+(\w+\s+system_header|warning\s*\(\s*push\s*,\s*0)|ignored\s+"-W(all|everything)"/,
    within: ["preproc_call"],
  },
};

export const { each, conclude } = onNewCode((file, tools) => {
  const source = sourceOf(file, tools);
  if (!source) return undefined;
  const { says, within = [] } = BLANKETS[source.language];
  const lines = new Map(
    changedLinesWith(new RegExp(says, `${says.flags}m`), file).map(({ line, text }) => [line, text]),
  );
  if (lines.size === 0) return undefined;
  const suspects = findKinds(source.root, [...kindsIn(source.language, "comments"), ...within]).flatMap((node) => {
    const line = says.test(node.text().trimEnd()) && lines.get(node.range().start.line + 1);
    const message = "This silences every rule of a linter or type checker. Mend the cause, or name the one rule.";
    return line ? [suspectAt(node, { code: "blanket_suppression", severity: "note", message }, line)] : [];
  });
  return { suspects };
});
