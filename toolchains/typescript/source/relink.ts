import { posix } from "node:path";
import { namedChildren, nodesOf, replacing, type SgNode, type Splice, spanOf } from "forge-agent/kit";
import type { Renames } from "#kit";
import { SOURCE } from "../roles.js";
import { isOf } from "./tests.js";

const stemOf = (path: string) => path.replace(SOURCE, "");

/** Whether a relative specifier in the file at `path` leads to `target`. */
function leadsTo(path: string, specifier: string, target: string): boolean {
  const named = stemOf(posix.join(posix.dirname(path), specifier)).replace(/\/$/, "");
  return [named, posix.join(named, "index")].includes(stemOf(target));
}

/** A specifier for `target`, in the manner of the old one: with no extension, the file's own, or the compiled file's. */
function specifierFor(path: string, old: string, target: string): string {
  const relative = posix.relative(posix.dirname(path), target);
  const styled = !SOURCE.test(old)
    ? stemOf(relative)
    : /\.[cm]?js$/.test(old)
      ? relative.replace(/\.([cm]?)tsx?$/, ".$1js")
      : relative;
  return styled.startsWith("../") ? styled : `./${styled}`;
}

/** The names in braces that a statement takes from the module which `literal` names. */
function namesTaken(literal: SgNode): { statement: SgNode; list: SgNode; isImport: boolean } | undefined {
  const holder = literal.ancestors().find((node) => isOf(node, "import_statement", "variable_declarator"));
  const isImport = isOf(holder, "import_statement");
  const statement = isImport ? holder : holder?.parent();
  const list = isImport ? holder && nodesOf(holder, "named_imports")[0] : holder?.field("name");
  const isPlain = isImport || holder?.field("value")?.field("function")?.text() === "require";
  return statement && list && isPlain && isOf(list, "named_imports", "object_pattern")
    ? { statement, list, isImport }
    : undefined;
}

export function relink(root: SgNode, path: string, { files, moved, names }: Renames): Splice[] {
  return nodesOf(root, "string").flatMap((literal) => {
    const specifier = literal.text().slice(1, -1);
    if (!/^\.\.?(\/|$)/.test(specifier)) return [];
    const quoted = (target: string) => JSON.stringify(specifierFor(path, specifier, target));
    const newPath = [...files].find(([from]) => leadsTo(path, specifier, from))?.[1];
    const edits = newPath ? [replacing(literal, quoted(newPath))] : [];
    const taken = namesTaken(literal);
    if (!taken) return edits;
    const entries = namedChildren(taken.list);
    const moves = entries.flatMap((entry) => {
      const name = (entry.field("name") ?? entry.field("key") ?? entry).text();
      const to = moved.find((one) => one.name === name && leadsTo(path, specifier, one.from))?.to;
      return to ? [{ entry, to, text: entry.text().replace(name, names.get(name) ?? name) }] : [];
    });
    const lines = moves.map(({ to, text }) =>
      taken.isImport ? `import { ${text} } from ${quoted(to)}; ` : `const { ${text} } = require(${quoted(to)}); `,
    );
    const takesOthers = taken.isImport && taken.list.parent()?.children().length !== 1;
    if (moves.length > 0 && moves.length === entries.length && !takesOthers)
      return [replacing(taken.statement, lines.join(""))];
    const { start } = spanOf(taken.statement);
    const removals = moves.map(({ entry }) => {
      const comma = entry.next();
      return { start: spanOf(entry).start, end: spanOf(comma?.text() === "," ? comma : entry).end, text: "" };
    });
    return [...lines.map((text) => ({ start, end: start, text })), ...removals, ...edits];
  });
}
