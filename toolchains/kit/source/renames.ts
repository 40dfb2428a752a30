import { withoutExtension } from "#graph";
import type { Dialect, Renames, Span, Splice } from "./dialect.js";
import type { ChangeData, Sides, Source } from "./source-file.js";
import { groupBy, holds, spanOf, type Token } from "./text.js";

interface Declared extends Span {
  name: string;
  kind: string;
  isValue?: boolean;
  isImport?: boolean;
  /** The name of the declaration around it, or "". */
  owner: string;
  source: Source;
}

/** How much of a function or type must stay, for it to be the same one under a new name. */
const MIN_SIMILARITY = 0.7;
/** Past this many comparisons, only unchanged declarations are paired. */
const MAX_COMPARISONS = 40_000;

function declaredIn(dialect: Dialect, sources: Source[]): Declared[] {
  return sources.flatMap((source) => {
    const open: Declared[] = [];
    return ((source.root && dialect.declarations?.(source.root)) || [])
      .map(({ node, nameNode, ...flags }): Declared => {
        return { ...spanOf(node), ...flags, name: nameNode.text(), kind: String(node.kind()), owner: "", source };
      })
      .sort((a, b) => a.start - b.start || b.end - a.end)
      .map((declared) => {
        while (open.length > 0 && !holds(open.at(-1) as Span, declared)) open.pop();
        declared.owner = open.at(-1)?.name ?? "";
        open.push(declared);
        return declared;
      });
  });
}

/** Those of `these` whose name is declared less often among `those`, and not at the same place. */
function missing(these: Declared[], those: Declared[]): Declared[] {
  const others = groupBy(those, ({ name }) => name);
  return [...groupBy(these, ({ name }) => name)].flatMap(([name, own]) => {
    const namesakes = others.get(name) ?? [];
    const places = new Set(namesakes.map(({ owner, source }) => `${owner}\0${source.path}`));
    return own.length > namesakes.length
      ? own.filter(({ owner, source }) => !places.has(`${owner}\0${source.path}`))
      : [];
  });
}

function similarity(a: string[], b: string[]): number {
  const pairsOf = (words: string[]) => new Set(words.slice(1).map((word, index) => `${words[index]}\0${word}`));
  const left = pairsOf(a);
  const right = pairsOf(b);
  return (2 * [...left].filter((pair) => right.has(pair)).length) / (left.size + right.size || 1);
}

/** Pairs each removed declaration with the added one that replaces it. */
function pairUp(gone: Declared[], fresh: Declared[]): [Declared, Declared][] {
  const changedNames = new Set([...gone, ...fresh].map(({ name }) => name));
  const blank = (word: string) => (changedNames.has(word) ? "\0" : word);
  const shapes = new Map(
    [...gone, ...fresh].map((one) => [one, one.source.tokensIn(one).map(({ text }) => blank(text))]),
  );
  const shapeOf = (one: Declared) => shapes.get(one) ?? [];
  const placeOf = (one: Declared) => `${one.kind} ${blank(one.owner)}`;
  const keyOf = (one: Declared) => `${placeOf(one)} ${shapeOf(one).join(" ")}`;
  const additions = groupBy(fresh, keyOf);
  const pairs = [...groupBy(gone, keyOf)].flatMap(([key, olds]) => {
    const news = additions.get(key) ?? [];
    return news.length === olds.length ? olds.map((old, i): [Declared, Declared] => [old, news[i] as Declared]) : [];
  });
  const paired = new Set(pairs.flat());
  const left = (list: Declared[]) => list.filter((one) => !paired.has(one) && !one.isValue);
  const olds = left(gone);
  const news = left(fresh);
  if (olds.length * news.length > MAX_COMPARISONS) return pairs;
  const scored = olds.flatMap((old) =>
    news
      .filter((now) => placeOf(now) === placeOf(old))
      .map((now) => ({ old, now, score: similarity(shapeOf(old), shapeOf(now)) })),
  );
  for (const { old, now, score } of scored.sort((a, b) => b.score - a.score)) {
    if (score < MIN_SIMILARITY || paired.has(old) || paired.has(now)) continue;
    pairs.push([old, now]);
    paired.add(old).add(now);
  }
  return pairs;
}

/** The pairs in which neither side has another partner. */
function oneToOne(pairs: (readonly [string, string])[]): Map<string, string> {
  const distinct = [...new Map(pairs.map((pair) => [pair.join("\0"), pair])).values()];
  const olds = groupBy(distinct, ([old]) => old);
  const news = groupBy(distinct, ([, now]) => now);
  return new Map(distinct.filter(([old, now]) => olds.get(old)?.length === 1 && news.get(now)?.length === 1));
}

/** The files and folders that have a new name, where nothing answers to the old one. */
function modulesOf(files: Map<string, string>, headPaths: readonly string[]): Map<string, string> {
  const stems = headPaths.map((path) => `${withoutExtension(path)}/`);
  const pairs = [...files].flatMap(([from, to]) => {
    const olds = withoutExtension(from).split("/");
    const news = withoutExtension(to).split("/");
    return olds.flatMap((old, depth) => {
      const now = news[depth];
      const place = `${olds.slice(0, depth + 1).join("/")}/`;
      const isRenamed = olds.length === news.length && now && now !== old;
      return isRenamed && !stems.some((stem) => stem.startsWith(place)) ? [[old, now] as const] : [];
    });
  });
  return oneToOne(pairs);
}

const placeKey = (name: string, path: string) => `${name}\0${path}`;

/** The declarations on both sides of a change. */
interface Declarations {
  before: Declared[];
  after: Declared[];
  /** Whether the head's version of a file imports this name, and so still offers it. */
  isImported(name: string, path: string): boolean;
}

function findRenamedNames({ before, after, isImported }: Declarations): Map<string, string> {
  const removed = missing(before, after).filter(({ name, source }) => !isImported(name, source.path));
  const added = missing(after, before);
  const pairs = pairUp(removed, added);
  // If the old name is still in use, a new function with the new name makes the rename ambiguous.
  const paired = new Set(pairs.flat());
  const unpaired = new Set(added.filter((one) => !paired.has(one) && !one.isValue).map(({ name }) => name));
  const remaining = new Set(after.map(({ name }) => name));
  const unambiguous = pairs.filter(([old, now]) => !(remaining.has(old.name) && unpaired.has(now.name)));
  return oneToOne(unambiguous.map(([old, now]) => [old.name, now.name]));
}

/** The top-level declarations that left their file for exactly one other. */
function findMoves({ before, after, isImported }: Declarations, names: Map<string, string>): Renames["moved"] {
  const topLevel = after.filter(({ owner }) => !owner);
  const byName = groupBy(topLevel, ({ name }) => name);
  const existed = new Set(before.map(({ name, source }) => placeKey(name, source.path)));
  return before.flatMap(({ name, owner, source: { path: from } }) => {
    const paths = (byName.get(names.get(name) ?? name) ?? []).map(({ source }) => source.path);
    const [to, ...others] = new Set(paths.filter((path) => !existed.has(placeKey(name, path))));
    const hasLeft = !owner && !isImported(name, from) && !paths.includes(from);
    return hasLeft && to && others.length === 0 ? [{ name, from, to }] : [];
  });
}

/** What the change renamed or moved in the files for which `counts` is true. What still exists was not renamed. */
export function findRenames(
  dialect: Dialect,
  change: ChangeData,
  sides: Sides,
  counts: (path: string) => boolean,
): Renames {
  const declaredOn = (side: Map<string, Source>) => {
    const sources = [...side.values()].filter(({ path }) => counts(path));
    return declaredIn(dialect, sources);
  };
  const atBase = declaredOn(sides.before);
  const atHead = declaredOn(sides.after);
  const imports = new Set(atHead.filter((one) => one.isImport).map(({ name, source }) => placeKey(name, source.path)));
  const declarations: Declarations = {
    before: atBase.filter(({ isImport }) => !isImport),
    after: atHead.filter(({ isImport }) => !isImport),
    isImported: (name, path) => imports.has(placeKey(name, path)),
  };
  const names = findRenamedNames(declarations);
  const moves = findMoves(declarations, names);

  const knownToGit = change.files.flatMap(({ path, movedFrom }) =>
    movedFrom && counts(movedFrom) && counts(path) ? [[movedFrom, path] as const] : [],
  );
  // Git misses the move of a small file whose names changed with it.
  const guessed = moves.filter(({ from, to }) => !sides.after.has(from) && !sides.before.has(to));
  const files = new Map([...oneToOne(guessed.map(({ from, to }) => [from, to])), ...knownToGit]);
  const moved = moves.filter(({ from, to }) => files.get(from) !== to);
  return { names, files, modules: modulesOf(files, change.headPaths), moved };
}

/** The edits that apply the renames to old test code. `successor` is the same file at the head. */
export function renameEdits(dialect: Dialect, renames: Renames, source: Source, successor?: Source): Splice[] {
  const { names, modules, files, moved } = renames;
  if (names.size + files.size + moved.length === 0 || !source.root) return [];
  const newNameOf = (token?: Token) => (token?.isName ? (names.get(token.text) ?? modules.get(token.text)) : undefined);
  const useOf = (tokens: Token[], index: number, name = tokens[index]?.text) =>
    [name, ...[index - 2, index - 1, index + 1].map((at) => newNameOf(tokens[at]) ?? tokens[at]?.text)].join("\0");
  const now = successor?.tokens ?? [];
  const stillUsed = new Set(now.filter(newNameOf).map(({ text }) => text));
  const uses = new Set(stillUsed.size > 0 ? now.map((_, index) => useOf(now, index)) : []);
  const testNames = new Set(source.tests.map(({ nameNode }) => spanOf(nameNode).start));
  const words = source.tokens.flatMap((token, index, old) => {
    const text = newNameOf(token);
    if (!text || testNames.has(token.start)) return [];
    // If the head's tests still use the old word, it has a namesake, and only what they renamed is renamed.
    const isRenamed = !stillUsed.has(token.text) || (uses.has(useOf(old, index, text)) && !uses.has(useOf(old, index)));
    return isRenamed ? [{ ...token, text }] : [];
  });
  return [...(dialect.relink?.(source.root, source.path, renames) ?? []), ...words];
}
