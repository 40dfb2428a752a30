import {
  isAlias,
  isCollection,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  LineCounter,
  type Node,
  parseDocument,
  type Scalar,
  visit,
  type YAMLError,
  type Document as Yaml,
} from "yaml";
import type { Document, Path, TruncatedValue } from "#kernel";
import { messageOf, valueAt } from "#kernel";
import { readTextFile, type TextFile } from "./text.js";

/** A few aliases of aliases can stand for billions of values. */
const MAX_VALUES = 2_000_000;

/** Reads YAML or JSON. Anything that YAML would silently drop or change is an error, here or in `validate`. */
export function readDocument(file: string): Document {
  const source = readTextFile(file);
  const lines = new LineCounter();
  const options = { lineCounter: lines, prettyErrors: false, merge: true, logLevel: "error" } as const;
  const yaml = parseDocument(source.text, options);
  refuseSlashComments(file, source);
  const fault = yaml.errors[0] ?? yaml.warnings.find(({ code }) => code === "TAG_RESOLVE_FAILED");
  if (fault) throw source.errorAt(fault.pos[0], explainSyntax(fault, source.text));
  const truncated = inspect(yaml, source);
  refuseLostPrefixes(yaml, source);

  const toData = () => {
    try {
      return yaml.toJS({ maxAliasCount: -1 });
    } catch (error) {
      throw source.errorAt(Math.max(0, source.text.search(/<< *:/)), `${messageOf(error)}. Correct its aliases.`);
    }
  };
  const data: unknown = toData();
  const lineOf = (path: Path): number | undefined => {
    if (path.length === 0) return 1;
    const parent = yaml.getIn(path.slice(0, -1), true);
    const node = isMap(parent)
      ? parent.items.find(({ key }) => isScalar(key) && `${key.value}` === path.at(-1))?.key
      : yaml.getIn(path, true);
    return isNode(node) && node.range ? lines.linePos(node.range[0]).line : lineOf(path.slice(0, -1));
  };
  let asTyped: unknown;
  const sourceOf = (path: Path) => {
    if (asTyped === undefined) {
      visit(yaml, { Scalar: (_, scalar) => keepAsTyped(scalar) });
      asTyped = toData();
    }
    const typed = valueAt(asTyped, path);
    return typeof typed === "string" ? typed : undefined;
  };
  return { file, data, lineOf, sourceOf, truncated };
}

function keepAsTyped(scalar: Scalar): void {
  if (scalar.source && typeof scalar.value !== "string" && typeof scalar.value !== "symbol")
    scalar.value = scalar.source;
}

/** YAML takes the start of `&amp; more` for an anchor, and that of `! more` for a tag. */
function refuseLostPrefixes(yaml: Yaml, { errorAt }: TextFile): void {
  const aliased = new Set<string>();
  visit(yaml, { Alias: (_, { source }) => void aliased.add(source) });
  visit(yaml, {
    Scalar(_, { type, value, anchor, tag, range }) {
      if (type !== "PLAIN" || (typeof value !== "string" && value !== null)) return;
      const lost = anchor && !aliased.has(anchor) ? `&${anchor}` : tag === "!" && tag;
      if (lost) throw errorAt(range?.[0] ?? 0, `YAML drops the "${lost}" at the start of this value. ${QUOTE_IT}`);
    },
  });
}

/** YAML would take such a comment for a part of the next key. */
function refuseSlashComments(file: string, { text, errorAt }: TextFile): void {
  const at = /\.jsonc?$/.test(file) ? text.search(/^(?:[^"\n]|"(?:\\.|[^"\\\n])*")*?\/[/*]/m) : -1;
  if (at >= 0) throw errorAt(at, "JSON has no comments. Remove this one.");
}

const QUOTE_IT = "If this is text, put it in quotes.";
const SYNTAX_ADVICE: Partial<Record<YAMLError["code"], string>> = {
  BLOCK_AS_IMPLICIT_KEY: `A colon and a space start a new key here. ${QUOTE_IT} Otherwise check the indentation.`,
  TAG_RESOLVE_FAILED: `A value can't start with "!". ${QUOTE_IT}`,
  MULTIPLE_DOCS: "A second document starts here. Remove the line of dashes.",
  DUPLICATE_KEY: "This key is given twice. Merge the two, or remove one.",
};

function explainSyntax({ code, message, pos: [offset] }: YAMLError, text: string): string {
  const line = text.slice(text.lastIndexOf("\n", offset) + 1).split("\n", 1)[0] ?? "";
  if (/(^ *|[:-])\u00a0/.test(line)) return "this line has a no-break space. Type a plain space in its place.";
  if (line.startsWith("```")) return "this is a Markdown fence. Remove it, and the one at the end.";
  return SYNTAX_ADVICE[code] ?? `${message}. Correct the syntax there.`;
}

/** Throws the errors that can be found without a schema. Returns the values that a comment may have cut short. */
function inspect(yaml: Yaml, { text, errorAt, requireUtf8 }: TextFile): TruncatedValue[] {
  const truncated: TruncatedValue[] = [];
  const valuesUnder = new Map<string, number>();
  const startOf = (node: Node) => node.range?.[0] ?? 0;
  const count = (node: unknown, path: Path): number => {
    if (!isNode(node)) return 0;
    if (isAlias(node)) {
      const values = valuesUnder.get(node.source);
      if (values) return values;
      throw errorAt(startOf(node), `*${node.source} names no anchor that ends above it. ${QUOTE_IT}`);
    }
    if (node.anchor) valuesUnder.delete(node.anchor);
    let values = 1;
    if (isScalar(node)) {
      requireUtf8(startOf(node), node.range?.[1]);
      const cut = findUntruncatedText(node, text);
      if (cut) truncated.push({ path, text: cut });
    }
    for (const [index, item] of (isCollection(node) ? node.items : []).entries()) {
      if (isPair(item) && isScalar(item.key)) checkKey(item.key, item.value);
      const key = isSeq(node) ? index : String(isPair(item) ? item.key : "");
      if (isPair(item)) values += count(item.key, []);
      values += count(isPair(item) ? item.value : item, [...path, key]);
      if (values > MAX_VALUES)
        throw errorAt(startOf(node), `its aliases stand for over ${MAX_VALUES / 1e6} million values. Use fewer.`);
    }
    if (node.anchor) valuesUnder.set(node.anchor, values);
    return values;
  };
  const checkKey = (key: Scalar, value: unknown) => {
    keepAsTyped(key);
    if (/^\u00a0|:\u00a0/.test(key.source ?? ""))
      throw errorAt(startOf(key), "this line has a no-break space. Type a plain space in its place.");
    // A key with a colon and nothing after it has an empty value. This one has none.
    if (value === null)
      throw errorAt(
        startOf(key),
        `"${key.source}" has no value. Write a colon and a space after a key, and quotes around text with a comma.`,
      );
  };
  count(yaml.contents, []);
  return truncated.filter(({ path }) => path.length > 0);
}

/** The whole of unquoted text that a `#` with no space after it interrupts, as in `Fix crash #123`. */
function findUntruncatedText({ type, value, range }: Scalar, text: string): string | undefined {
  if (type !== "PLAIN" || !range || !(typeof value === "string" || range[0] === range[1])) return undefined;
  const [start, end] = range;
  const lineEnd = text.indexOf("\n", end);
  const rest = text.slice(end, lineEnd < 0 ? undefined : lineEnd);
  const opensQuote = /(^|\s)(["'])(?!.*\2)\S/.test(text.slice(start, end));
  const isCut = /^[ \t]*#[^\s#]/.test(rest) || (opensQuote && /^[ \t]+#.*["']/.test(rest));
  return isCut ? `${value ?? ""}${rest}`.trim() : undefined;
}
