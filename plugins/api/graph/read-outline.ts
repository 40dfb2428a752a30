import type { CodeSymbol, GraphAdapter, Outline, SwitchOutline } from "#syntax";
import { fieldNode, kindOf, languageOf, lineOf, literalValue, nodesOf, parse, type SgNode } from "#syntax";
import { loadAdapters } from "./load-adapters.js";

const LONGEST_SIGNATURE = 160;

/** Runs in a thread of the pool. */
export async function readOutlines(files: { path: string; text: string }[]): Promise<(Outline | undefined)[]> {
  const adapters = await loadAdapters();
  return files.map(({ path, text }) => readOutline(path, text, adapters));
}

function readOutline(path: string, text: string, adapters: Map<string, GraphAdapter>): Outline | undefined {
  const language = languageOf(path) ?? "";
  const adapter = adapters.get(language);
  const root = parse(path, (text.startsWith("\uFEFF") ? text.slice(1) : text).replaceAll("\r\n", "\n"));
  if (!adapter || !root) return undefined;
  const mentions = adapter.mentions ? [...new Set(nodesOf(root, ...adapter.mentions).map((node) => node.text()))] : [];
  const found = { symbols: symbolsOf(root, adapter), imports: adapter.imports(root), mentions };
  return {
    language,
    ...found,
    switches: adapter.switchKind ? nodesOf(root, adapter.switchKind).map((node) => switchOf(node, adapter)) : [],
    loadsAnything: false,
    startsPrograms: false,
    hasInlineTests: false,
    isEntryPoint: false,
    ...adapter.traits?.(root, found),
  };
}

function readLiteral(node: SgNode | null | undefined, adapter: GraphAdapter): string | undefined {
  if (!node) return undefined;
  return adapter.literal ? adapter.literal(node) : literalValue(node);
}

const endLineOf = (node: SgNode): number => node.range().end.line + 1;

function symbolsOf(root: SgNode, adapter: GraphAdapter): CodeSymbol[] {
  const anyOf = (kinds: string[]) => ({ any: kinds.map((kind) => ({ kind })) });
  const local = { inside: { ...anyOf(adapter.bodies), stopBy: "end" as const } };
  const separateExports = new Set(adapter.separateExports?.(root));
  const symbols: CodeSymbol[] = [];
  const around: { symbol: CodeSymbol; end: number }[] = [];
  // Nodes come in the order of the text, so the types around each one form a stack.
  for (const node of root.findAll({ rule: { ...anyOf(Object.keys(adapter.declarations)), not: local } })) {
    const { start, end } = node.range();
    while ((around.at(-1)?.end ?? Infinity) <= start.index) around.pop();
    const owner = around.at(-1)?.symbol;
    const declared = adapter.readSymbol(node, owner);
    if (!declared?.name) continue;
    const symbol: CodeSymbol = {
      name: declared.name,
      kind: declared.kind ?? adapter.declarations[node.kind()] ?? "variable",
      line: start.line + 1,
      endLine: end.line + 1,
      exported: declared.exported || (!owner && separateExports.has(declared.name)),
      signature: signatureOf(node),
      owner: declared.owner ?? owner?.name,
      value: readLiteral(declared.value, adapter),
    };
    symbols.push(symbol);
    if (symbol.kind === "type") around.push({ symbol, end: end.index });
  }
  return symbols;
}

/** The text of each comment in a node, up to an offset in the file. */
function commentsIn(node: SgNode, end: number): string[] {
  const { index } = node.range().start;
  if (index >= end) return [];
  if (kindOf(node).endsWith("comment")) return [node.text().slice(0, end - index)];
  return node.children().flatMap((child) => commentsIn(child, end));
}

function signatureOf(node: SgNode): string {
  const text = node.text();
  const body = (fieldNode(node, "body") ?? fieldNode(fieldNode(node, "value"), "body"))?.text();
  const head = (body ? text.slice(0, text.lastIndexOf(body)) : text).slice(0, LONGEST_SIGNATURE * 4);
  const line = commentsIn(node, node.range().start.index + head.length)
    .reduce((rest, comment) => rest.replace(comment, ""), head)
    .split("\n")
    .map((part) => part.trim())
    .join(" ")
    .trim();
  return line.length > LONGEST_SIGNATURE ? `${line.slice(0, LONGEST_SIGNATURE)}…` : line;
}

function switchOf(node: SgNode, adapter: GraphAdapter): SwitchOutline {
  const labels = adapter.switchLabels?.(node) ?? [];
  return {
    line: lineOf(node),
    endLine: endLineOf(node),
    cases: labels.flatMap((label) =>
      label ? { label: readLiteral(label, adapter) ?? label.text(), line: lineOf(label) } : [],
    ),
    hasDefault: labels.includes(null),
    isFollowed: node.nextAll().some((next) => next.isNamed() && !kindOf(next).endsWith("comment")),
  };
}
