import { findKinds } from "#syntax";
import { kindsIn } from "./syntax/grammar.js";
import { changedLinesWith } from "./syntax/lines.js";
import { onNewCode, suspectAt } from "./syntax/new-code.js";
import { sourceOf } from "./syntax/source.js";

export const { each, conclude } = onNewCode((file, tools) => {
  const source = sourceOf(file, tools);
  if (!source?.rules.suppression) return undefined;
  const { pattern, kinds = [] } = source.rules.suppression;
  const lines = new Map(
    changedLinesWith(new RegExp(pattern, `${pattern.flags}m`), file).map(({ line, text }) => [line, text]),
  );
  if (lines.size === 0) return undefined;
  const suspects = findKinds(source.root, [...kindsIn(source.rules, "comments"), ...kinds]).flatMap((node) => {
    const line = pattern.test(node.text().trimEnd()) && lines.get(node.range().start.line + 1);
    const message = "This silences every rule of a linter or type checker. Fix the cause, or name the one rule.";
    return line ? [suspectAt(node, { code: "blanket_suppression", severity: "note", message }, line)] : [];
  });
  return { suspects };
});
