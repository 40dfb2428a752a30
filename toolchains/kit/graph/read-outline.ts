import { languageOf, lineOf, nodesOf, parse, type SgNode } from "../syntax.js";
import { type Dialect, kindOf, literalOf, partOf } from "./dialect.js";
import { DIALECTS } from "./languages/index.js";
import type { CodeSymbol, Outline, SwitchOutline } from "./outline.js";

const LONGEST_SIGNATURE = 160;

/** Runs in a thread of the pool. */
export const readOutlines = (files: { path: string; text: string }[]): (Outline | undefined)[] =>
  files.map(({ path, text }) => readOutline(path, text));

function readOutline(path: string, text: string): Outline | undefined {
  const language = languageOf(path);
  const root = parse(path, (text.startsWith("\uFEFF") ? text.slice(1) : text).replaceAll("\r\n", "\n"));
  if (!language || !root) return undefined;
  const dialect = DIALECTS[language];
  const mentions = dialect.mentions ? [...new Set(nodesOf(root, ...dialect.mentions).map((node) => node.text()))] : [];
  const found = { symbols: symbolsOf(root, dialect), imports: dialect.imports(root), mentions };
  return {
    language,
    ...found,
    switches: nodesOf(root, dialect.switchKind).map((node) => switchOf(node, dialect)),
    loadsAnything: false,
    startsPrograms: false,
    hasInlineTests: false,
    isEntryPoint: false,
    ...dialect.traits(root, found),
  };
}

const endLineOf = (node: SgNode): number => node.range().end.line + 1;

function symbolsOf(root: SgNode, dialect: Dialect): CodeSymbol[] {
  const anyOf = (kinds: string[]) => ({ any: kinds.map((kind) => ({ kind })) });
  const local = { inside: { ...anyOf(dialect.bodies), stopBy: "end" as const } };
  const exportedApart = new Set(dialect.exportedApart?.(root));
  const symbols: CodeSymbol[] = [];
  const around: { symbol: CodeSymbol; end: number }[] = [];
  // Nodes come in the order of the text, so the types around each one form a stack.
  for (const node of root.findAll({ rule: { ...anyOf(Object.keys(dialect.declarations)), not: local } })) {
    const { start, end } = node.range();
    while ((around.at(-1)?.end ?? Infinity) <= start.index) around.pop();
    const owner = around.at(-1)?.symbol;
    const declared = dialect.declared(node, owner);
    if (!declared?.name) continue;
    const symbol: CodeSymbol = {
      name: declared.name,
      kind: declared.kind ?? dialect.declarations[node.kind()] ?? "variable",
      line: start.line + 1,
      endLine: end.line + 1,
      exported: declared.exported || (!owner && exportedApart.has(declared.name)),
      signature: signatureOf(node),
      owner: declared.owner ?? owner?.name,
      value: literalOf(declared.value),
    };
    symbols.push(symbol);
    if (symbol.kind === "type") around.push({ symbol, end: end.index });
  }
  return symbols;
}

function signatureOf(node: SgNode): string {
  const text = node.text();
  const body = (partOf(node, "body") ?? partOf(partOf(node, "value"), "body"))?.text();
  const head = (body ? text.slice(0, text.lastIndexOf(body)) : text).slice(0, LONGEST_SIGNATURE * 4);
  const line = head
    .split("\n")
    .map((part) => part.trim())
    .join(" ")
    .trim();
  return line.length > LONGEST_SIGNATURE ? `${line.slice(0, LONGEST_SIGNATURE)}…` : line;
}

function switchOf(node: SgNode, dialect: Dialect): SwitchOutline {
  const labels = dialect.labels(node);
  return {
    line: lineOf(node),
    endLine: endLineOf(node),
    cases: labels.flatMap((label) => (label ? { label: literalOf(label) ?? label.text(), line: lineOf(label) } : [])),
    hasDefault: labels.includes(null),
    isFollowed: node.nextAll().some((next) => next.isNamed() && !kindOf(next).endsWith("comment")),
  };
}
