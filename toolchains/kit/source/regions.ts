import { findKinds, type SgNode } from "../syntax.js";
import type { Span } from "./dialect.js";
import type { FunctionSyntax, MarkerSyntax } from "./marker-syntax.js";
import type { Source } from "./source-file.js";
import { holds, spanOf, type Token } from "./text.js";

/** Statements that run together or not at all, so that one marker stands for them. */
export interface Region extends Span {
  statements: SgNode[];
  /** It is a branch with no block around it. */
  isBare: boolean;
  /** The function that it starts. The region then takes in that function's signature. */
  starts?: FunctionSyntax;
  /** The changed lines with code that is in this region, and in none inside it. */
  lines: number[];
}

/** Returns a function that gives the line of an offset, from 1. */
export function lineFinder(text: string): (offset: number) => number {
  const breaks = [...text.matchAll(/\n/g)].map(({ index }) => index);
  return (offset) => {
    let low = 0;
    let high = breaks.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((breaks[middle] as number) < offset) low = middle + 1;
      else high = middle;
    }
    return low + 1;
  };
}

const spanOfAll = (nodes: SgNode[]): Span => ({
  start: spanOf(nodes[0] as SgNode).start,
  end: spanOf(nodes.at(-1) as SgNode).end,
});

/** Splits a block after each statement that may leave it. */
function splitAtExits(statements: SgNode[], exits: Span[], canStart: (statement: SgNode) => boolean): SgNode[][] {
  const runs: SgNode[][] = [];
  let mayHaveLeft = true;
  for (const statement of statements) {
    if (mayHaveLeft && canStart(statement)) {
      runs.push([]);
      mayHaveLeft = false;
    }
    runs.at(-1)?.push(statement);
    const span = spanOf(statement);
    mayHaveLeft ||= exits.some((exit) => holds(span, exit));
  }
  return runs;
}

/** Gives each token's changed lines to the innermost region around it. `regions` come outermost first. */
function assignLines(regions: Region[], tokens: Token[], changedLinesOf: (token: Token) => number[]): void {
  for (const token of tokens) {
    const lines = /^[()[\]{}]$/.test(token.text) ? [] : changedLinesOf(token);
    const owner = lines.length > 0 ? regions.findLast((region) => holds(region, token)) : undefined;
    owner?.lines.push(...lines.filter((line) => line !== owner.lines.at(-1)));
  }
}

export interface RegionSearch {
  syntax: MarkerSyntax;
  functions: FunctionSyntax[];
  changedLines: number[];
  /** Code that gets no marker. */
  excluded: Span[];
  canInsertBefore(statement: SgNode): boolean;
}

/** The regions that hold changed code, and the first region of each function around one. Outermost first. */
export function findChangedRegions(source: Source, root: SgNode, search: RegionSearch): Region[] {
  const { syntax, functions, excluded } = search;
  const lineAt = lineFinder(source.text);
  const changed = new Set(search.changedLines);
  const changedLinesOf = ({ start, end }: Span) => {
    const first = lineAt(start);
    return Array.from({ length: lineAt(end - 1) - first + 1 }, (_, i) => first + i).filter((line) => changed.has(line));
  };
  const isExcluded = (span: Span) => excluded.some((other) => holds(other, span));

  const exits = findKinds(root, syntax.exits).map(spanOf);
  const runs = syntax.blocks(root).flatMap((block) => splitAtExits(block, exits, search.canInsertBefore));
  const regions = [
    ...runs.map((statements) => ({ statements, isBare: false })),
    ...(syntax.bareBranches?.(root) ?? []).map((branch) => ({ statements: [branch], isBare: true })),
  ]
    .map((region): Region => ({ ...region, ...spanOfAll(region.statements), lines: [] }))
    .filter((region) => !isExcluded(region))
    .sort(outermostFirst);

  const bodies = functions.map(({ body }) => spanOf(body));
  const started = new Set<FunctionSyntax>();
  for (const region of regions) {
    const fn = functions[bodies.findLastIndex((body) => holds(body, region))];
    if (!fn || started.has(fn)) continue;
    started.add(fn);
    region.starts = fn;
    region.start = spanOf(fn.node).start;
  }
  regions.sort(outermostFirst);

  assignLines(regions, source.tokens, (token) => (isExcluded(token) ? [] : changedLinesOf(token)));
  const withChanges = regions.filter(({ lines }) => lines.length > 0);
  return regions.filter(({ lines, starts }) => {
    const span = starts && spanOf(starts.node);
    return lines.length > 0 || (span && withChanges.some((inner) => holds(span, inner)));
  });
}

const outermostFirst = (a: Span, b: Span): number => a.start - b.start || b.end - a.end;
