import type { Change, TestResult } from "forge-agent";
import { nodesOf, parse, type SgNode } from "forge-agent/kit";

const SUBTEST = /^(.*?\.(?:Test|Fuzz)[^./]*)\/(.*)$/s;
const HOLDERS = ["literal_value", "keyed_element", "call_expression"];

const wordsOf = (node: SgNode, without: SgNode): string[] =>
  node.id() === without.id() || node.is("comment") || node.text() === ","
    ? []
    : node.isLeaf()
      ? [node.text()]
      : node.children().flatMap((child) => wordsOf(child, without));

/** For each name in a file, all else in the table row or `t.Run` call that it names. */
function rowsOf(text: string | null | undefined): Map<string, string> {
  const root = parse("any.go", text ?? "");
  const rows = new Map<string, string>();
  for (const label of root ? nodesOf(root, "interpreted_string_literal", "raw_string_literal") : []) {
    // As a map's key the name is beside its row, and as a field's value within it.
    const holder = label
      .ancestors()
      .find(
        (node) =>
          HOLDERS.includes(String(node.kind())) &&
          (!node.is("keyed_element") || node.child(0)?.text() === label.text()),
      );
    const name = label.text().slice(1, -1).replaceAll(" ", "_");
    const row = holder && wordsOf(holder, label);
    if (row && !rows.has(name) && row.length > 2) rows.set(name, row.join(" "));
  }
  return rows;
}

/** Subtests that have another name by an edit of the label alone. */
export function renamedSubtests(change: Change, gone: TestResult[], added: TestResult[]): Record<string, string> {
  const files = new Map(change.files.map((file) => [file.path, file]));
  const keysOf = (tests: TestResult[], side: "before" | "after") => {
    const rows = new Map<string, Map<string, string>>();
    return tests.flatMap(({ id, file = "" }) => {
      const [, parent, name] = id.match(SUBTEST) ?? [];
      if (name === undefined || !files.has(file)) return [];
      const known = rows.get(file) ?? rowsOf(files.get(file)?.[side]);
      rows.set(file, known);
      const row = known.get(name) ?? known.get(name.slice(name.lastIndexOf("/") + 1));
      return row ? [{ id, key: `${parent} ${row}` }] : [];
    });
  };
  const candidates = keysOf(added, "after");
  return Object.fromEntries(
    keysOf(gone, "before").flatMap(({ id, key }) => {
      const at = candidates.findIndex((candidate) => candidate.key === key);
      return at < 0 ? [] : [[id, candidates.splice(at, 1)[0]?.id ?? ""]];
    }),
  );
}
