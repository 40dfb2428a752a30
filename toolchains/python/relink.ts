import { namedChildren, nodesOf, replacing, type SgNode, type Splice } from "forge-agent/kit";
import { type Renames, renameWords } from "#kit";
import { lastNameOf } from "./nodes.js";

const BY_NAME = /^(patch|object|dict|setattr|getattr|delattr|hasattr|import_module|spy)$/;

const dotted = (path: string) => path.replace(/(\/__init__)?\.pyi?$/, "").replaceAll("/", ".");

/** The name of the file `to`, written as `module` names the file `from`: without the same leading folders. */
function follow(module: string, from: string, to: string): string | undefined {
  const old = dotted(from);
  const now = dotted(to);
  if (old !== module && !old.endsWith(`.${module}`)) return undefined;
  const root = old.slice(0, old.length - module.length);
  return now.startsWith(root) ? now.slice(root.length) : now.replace(/^src\./, "");
}

/** Where `module.name` now is, if it went to another module. */
function newLocation(
  module: string,
  name: string,
  { moved, files, names }: Renames,
): { module: string; name: string } | undefined {
  const moves = [...moved.filter((one) => one.name === name), ...[...files].map(([from, to]) => ({ from, to }))];
  const home = moves.map(({ from, to }) => follow(module, from, to)).find((found) => found && found !== module);
  if (home) return { module: home, name: names.get(name) ?? name };
  const whole = [...files].map(([from, to]) => follow(`${module}.${name}`, from, to)).find(Boolean);
  const dot = whole?.lastIndexOf(".") ?? -1;
  return whole && dot > 0 && whole !== `${module}.${name}`
    ? { module: whole.slice(0, dot), name: whole.slice(dot + 1) }
    : undefined;
}

function relinkImport(statement: SgNode, renames: Renames): Splice[] {
  const [source, ...clauses] = namedChildren(statement);
  const module = source?.text() ?? "";
  const parts = clauses.map((clause) => {
    const name = (clause.field("name") ?? clause).text();
    return { name, alias: clause.field("alias")?.text(), home: newLocation(module, name, renames) };
  });
  if (!parts.some(({ home }) => home)) return [];
  const lines = parts.map(({ name, alias, home = { module, name: renames.names.get(name) ?? name } }) => {
    // The test's own uses may go by either name.
    const bound = alias
      ? `${home.name} as ${alias}`
      : home.name === name
        ? name
        : `${home.name}, ${home.name} as ${name}`;
    return `from ${home.module} import ${bound}`;
  });
  return [replacing(statement, lines.join("; "))];
}

function relinkDotted(text: string, renames: Renames): string {
  const dot = text.lastIndexOf(".");
  const home = dot > 0 ? newLocation(text.slice(0, dot), text.slice(dot + 1), renames) : undefined;
  return home ? `${home.module}.${home.name}` : renameWords(text, renames.names, renames.modules);
}

/** Follows moves in imports and in `module.name`, and renames in doctests and in the strings by which mocks name things. */
export function relink(root: SgNode, _path: string, renames: Renames): Splice[] {
  const attributes = renames.moved.length === 0 ? [] : nodesOf(root, "attribute");
  const uses = attributes.flatMap((node) => {
    const name = node.field("attribute")?.text() ?? "";
    const matchingMoves = renames.moved.filter((one) => one.name === name);
    const module = matchingMoves
      .map(({ from }) => dotted(from).replace(/^src\./, ""))
      .find((full) => `.${full}`.endsWith(`.${node.field("object")?.text()}`));
    const home = module && newLocation(module, name, renames);
    return home ? [replacing(node, `__import__("importlib").import_module("${home.module}").${home.name}`)] : [];
  });
  const strings = nodesOf(root, "string_content").flatMap((content) => {
    const text = content.text();
    if (text.includes(">>>"))
      return [
        replacing(
          content,
          text.replace(/^\s*(>>>|\.\.\.) .*/gm, (line) => renameWords(line, renames.names, renames.modules)),
        ),
      ];
    const [string, list, call] = content.ancestors();
    const isTarget =
      call?.is("call") &&
      BY_NAME.test(lastNameOf(call)) &&
      namedChildren(list)
        .find((one) => one.is("string"))
        ?.id() === string?.id();
    const isFirstTwo = namedChildren(list)
      .slice(0, lastNameOf(call) === "patch" ? 1 : 2)
      .some((one) => one.id() === string?.id());
    return isTarget && isFirstTwo && /^[\w.]+$/.test(text) ? [replacing(content, relinkDotted(text, renames))] : [];
  });
  return [
    ...nodesOf(root, "import_from_statement").flatMap((node) => relinkImport(node, renames)),
    ...uses,
    ...strings,
  ];
}
