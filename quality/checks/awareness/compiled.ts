import type { SgNode } from "forge-agent/kit/syntax";
import { findKinds, kindOf, namesOf, squeeze } from "../reading/expressions.js";
import { COMMENTS } from "../reading/grammar.js";
import type { Source } from "../reading/source.js";
import { isSwitch } from "./names.js";

function inCpp(source: Source): SgNode[] {
  const { root, text } = source;
  if (!/#\s*(el)?if.*TEST/.test(text)) return [];
  return findKinds(root, ["preproc_ifdef", "preproc_if", "preproc_elif"]).flatMap((directive) => {
    const condition = directive.field("name") ?? directive.field("condition");
    if (!condition || !namesOf(directive.text().split("\n", 1).join()).some(isSwitch)) return [];
    // At the top of a file such a block holds tests, or grants them access.
    return source.routineAround(directive) || directive.field("alternative") ? [condition] : [];
  });
}

function inRust(source: Source): SgNode[] {
  const { root, text } = source;
  if (!/#\[cfg\(.*not\(test|^[ \t]+#\[cfg\(.*test/m.test(text)) return [];
  return findKinds(root, ["attribute_item"], "^#\\[cfg\\(.*\\btest\\b").filter((attribute) => {
    const item = attribute.nextAll().find((next) => kindOf(next) !== "attribute_item" && !COMMENTS.has(kindOf(next)));
    const kind = kindOf(item);
    if (kind === "use_declaration" || attribute.text().includes('"')) return false;
    if (source.routineAround(attribute)) return !kind.includes("field");
    if (!squeeze(attribute.text()).includes("not(test)")) return false;
    if (!/^(function|const|static)_item$/.test(kind)) return /^(impl|mod)_item$/.test(kind);
    // With no twin, as for a `main`, the tests get nothing in its place.
    return text.split(new RegExp(`\\b(?:fn|const|static|use .*) ?\\b${item?.field("name")?.text()}\\b`)).length > 2;
  });
}

/** Code that the compiler keeps or drops by whether it builds tests. */
export const compiledApart = (source: Source): SgNode[] =>
  source.language === "cpp" ? inCpp(source) : source.language === "rust" ? inRust(source) : [];
