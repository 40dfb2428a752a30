import type { Dialect } from "./dialect.js";
import type { FunctionSyntax, MarkerSyntax } from "./marker-syntax.js";
import { findRenames } from "./renames.js";
import type { ChangeData, Sides, Source } from "./source-file.js";
import { spanOf } from "./text.js";

/** `old`: its file had it already. `moved`: it has a new name or place, or its body was taken from other code. */
export type Origin = "old" | "moved" | "new";

const keyOf = ({ owner = "", name }: FunctionSyntax): string => `${owner}.${name}`;
const timesIn = (text: string, piece: string): number => text.split(piece).length - 1;

function codeBetween(source: Source, start: number, end: number): string {
  const tokens = source.tokensIn({ start, end }).map(({ text }) => text);
  return `\0${tokens.filter((text) => text !== "{" && text !== "}").join("\0")}\0`;
}

const signatureOf = (source: Source, { node, body }: FunctionSyntax): string =>
  codeBetween(source, spanOf(node).start, spanOf(body).start);

/** Returns a function that says where a function of the head came from. */
export function originFinder(
  dialect: Dialect,
  syntax: MarkerSyntax,
  change: ChangeData,
  sides: Sides,
): (source: Source, fn: FunctionSyntax) => Origin {
  const isProduct = (path: string) => dialect.roleOf(path) === "code";
  const product = (side: Map<string, Source>) => [...side.values()].filter(({ path }) => isProduct(path));
  const functionsIn = (sources: Source[]) =>
    new Map(sources.map(({ path, root }) => [path, root ? syntax.functions(root) : []]));
  const allCode = (sources: Source[]) => sources.map((one) => codeBetween(one, 0, one.text.length)).join("");

  const before = functionsIn(product(sides.before));
  const after = functionsIn(product(sides.after));
  const namesakes = (side: typeof before, path: string, fn: FunctionSyntax) =>
    side.get(path)?.filter((other) => keyOf(other) === keyOf(fn)) ?? [];
  const gone = [...before].flatMap(([path, all]) => all.filter((fn) => namesakes(after, path, fn).length === 0));

  function wasInFile(source: Source, fn: FunctionSyntax): boolean {
    const old = sides.before.get(source.path);
    const earlier = namesakes(before, source.path, fn);
    if (!old || earlier.length === 0) return false;
    if (earlier.length >= namesakes(after, source.path, fn).length) return true;
    // The name has gained an overload. One with no name is told from the others by the line that it starts on.
    if (fn.name) return earlier.some((other) => signatureOf(old, other) === signatureOf(source, fn));
    const { changedLines = [] } = change.files.find(({ path }) => path === source.path) ?? {};
    return !changedLines.includes(fn.node.range().start.line + 1);
  }

  // Reading every token is slow, and a change that only edits old functions doesn't need it.
  const readMoves = () => ({
    codeBefore: allCode(product(sides.before)),
    codeAfter: allCode(product(sides.after)),
    renamed: new Set(findRenames(dialect, change, sides, isProduct).names.values()),
  });
  let moves: ReturnType<typeof readMoves> | undefined;

  function wasMoved(source: Source, fn: FunctionSyntax): boolean {
    moves ??= readMoves();
    const { codeBefore, codeAfter, renamed } = moves;
    if (fn.name && (renamed.has(fn.name) || gone.some(({ name }) => name === fn.name))) return true;
    const { start, end } = spanOf(fn.body);
    const body = codeBetween(source, start, end);
    return timesIn(codeBefore, body) >= Math.max(1, timesIn(codeAfter, body));
  }

  return (source, fn) => {
    if (wasInFile(source, fn)) return "old";
    return wasMoved(source, fn) ? "moved" : "new";
  };
}
