import { createHash } from "node:crypto";
import { diffLines } from "diff";
import type { FileChange } from "forge-agent";
import type { ChangedFunction, MarkedChange, Marker } from "#shared";
import { kindOf, lineOf, type SgNode } from "../syntax.js";
import type { Dialect, Splice } from "./dialect.js";
import { type Exemptions, findExemptions } from "./exemptions.js";
import { inlineTestsOf } from "./inline-tests.js";
import type { FunctionSyntax, MarkedFile, MarkerSyntax } from "./marker-syntax.js";
import { type Origin, originFinder } from "./new-functions.js";
import { findChangedRegions, lineFinder, type Region } from "./regions.js";
import { type ChangeData, type Source, sidesOf } from "./source-file.js";
import { holds, insertAt, spanOf, splice } from "./text.js";

export interface MarkersInput extends ChangeData {
  /** The product files to mark. */
  paths: string[];
  /** What stands for the folder of marks. */
  folder: string;
}

/** What is known of the change as a whole. */
interface Context {
  dialect: Dialect;
  syntax: MarkerSyntax;
  folder: string;
  exemptions: Exemptions;
  originOf(source: Source, fn: FunctionSyntax): Origin;
  /** The names on the changed lines of tests. */
  testedNames: Set<string>;
}

function namesInChangedTests(dialect: Dialect, source: Source, { changedLines }: FileChange): string[] {
  const isTestFile = dialect.roleOf(source.path) === "test";
  const blocks = isTestFile ? [{ start: 0, end: source.text.length }] : inlineTestsOf(dialect, source);
  const lineAt = lineFinder(source.text);
  const lines = source.text.split("\n");
  // Words and not tokens, since a doctest is a string or a comment.
  return changedLines
    .filter((line) => blocks.some(({ start, end }) => end > start && lineAt(start) <= line && line <= lineAt(end - 1)))
    .flatMap((line) => lines[line - 1]?.match(/[\p{L}\p{N}_$]+/gu) ?? []);
}

function insertBefore(syntax: MarkerSyntax, statement: SgNode, code: string, file: MarkedFile): Splice | undefined {
  return syntax.insertBefore
    ? syntax.insertBefore(statement, code, file)
    : insertAt(spanOf(statement).start, `${code} `);
}

/** Where a node ends, before any comment that the grammar counts as its last part. */
function endOfCode(node: SgNode): number {
  const last = node.children().findLast((child) => !kindOf(child).endsWith("comment") && child.text() !== "");
  return last ? endOfCode(last) : spanOf(node).end;
}

/** A file's text with these statements at the start of each region. */
function rewrite(syntax: MarkerSyntax, file: MarkedFile, regions: Region[], codeFor: (index: number) => string[]) {
  const openings: Splice[] = [];
  const closings: Splice[] = [];
  for (const [index, { statements, isBare }] of regions.entries()) {
    const first = statements[0] as SgNode;
    if (isBare) {
      const code = codeFor(index).join(" ");
      const [before, after] = syntax.wrap?.(first, code) ?? [`{ ${code} `, " }"];
      openings.push(insertAt(spanOf(first).start, before));
      closings.unshift(insertAt(endOfCode(first), after));
    } else openings.push(...codeFor(index).flatMap((code) => insertBefore(syntax, first, code, file) ?? []));
  }
  return splice(file.text, [...closings, ...openings, ...(syntax.support?.(file) ?? [])]);
}

function describeFunction(context: Context, source: Source, region: Region): ChangedFunction | undefined {
  const fn = region.starts;
  if (!fn || fn.isCallback) return undefined;
  const origin = context.originOf(source, fn);
  const isNamedByTests = context.testedNames.has(fn.name);
  const exemption = origin === "moved" ? "moved code" : context.exemptions.ofFunction(source, fn, region);
  const isNew = origin !== "old";
  return {
    name: [fn.owner, fn.name].filter(Boolean).join("."),
    line: lineOf(fn.node),
    isNew,
    exemption,
    isStubbed: isNew && !exemption && context.syntax.earlyReturn?.(fn, source.path) !== undefined,
    isNamedByTests,
    isSeam: isNamedByTests && context.exemptions.mayBeSeam(source, fn, region),
  };
}

/** The changed lines, without those that only got another line ending. */
function listEditedLines({ before, after, changedLines }: FileChange): number[] {
  if (before === null || after === null || before.includes("\r\n") === after.includes("\r\n")) return changedLines;
  const kept = diffLines(before, after, { stripTrailingCr: true }).filter(({ removed }) => !removed);
  const isAdded = kept.flatMap(({ added, count }) => Array<boolean>(count).fill(added));
  return changedLines.filter((line) => isAdded[line - 1]);
}

function markFile(context: Context, source: Source, change: FileChange): Omit<MarkedChange, "files"> | undefined {
  const { dialect, syntax, exemptions } = context;
  const { path, text, root } = source;
  const changedLines = listEditedLines(change);
  if (!root || changedLines.length === 0) return undefined;
  const key = createHash("sha256").update(path).digest("hex").slice(0, 10);
  const file = { path, text, root, name: `forgeRan${key}`, marks: `${context.folder}/${key}-`, count: 0 };
  const functions = syntax.functions(root);
  const unmarkable = functions.flatMap(({ node, docstring, isUnmarkable }) =>
    isUnmarkable ? node : (docstring ?? []),
  );
  const regions = findChangedRegions(source, root, {
    syntax,
    functions,
    changedLines,
    excluded: [...inlineTestsOf(dialect, source), ...unmarkable.map(spanOf)],
    canInsertBefore: (statement) => insertBefore(syntax, statement, "", file) !== undefined,
  });
  if (regions.length === 0) return undefined;
  file.count = regions.length;

  const described = regions.map((region) => describeFunction(context, source, region));
  const spans = regions.map(({ starts }, index) => described[index] && starts && spanOf(starts.node));
  const markers = regions.map((region, index): Marker => {
    const owner = spans.findLastIndex((span, at) => at !== index && span && holds(span, region));
    return {
      id: `${key}-${index}`,
      file: path,
      lines: region.lines,
      starts: described[index],
      within: owner < 0 ? undefined : `${key}-${owner}`,
      exemption: described[index]?.exemption ?? described[owner]?.exemption ?? exemptions.ofPlace(source, region),
    };
  });
  const marker = (index: number) => [syntax.marker(index, file)];
  const stub = (index: number) => {
    const fn = described[index]?.isStubbed && regions[index]?.starts;
    return [...marker(index), ...(fn ? [syntax.earlyReturn?.(fn, path) ?? ""] : [])];
  };
  return {
    markers,
    edits: { [path]: rewrite(syntax, file, regions, marker) },
    stubs: { [path]: rewrite(syntax, file, regions, stub) },
  };
}

/** Adds a marker to each changed region of the product's code. */
export function markChange(dialect: Dialect, { paths, folder, ...change }: MarkersInput): MarkedChange {
  const syntax = dialect.markers;
  const marked: MarkedChange = { files: [], markers: [], edits: {}, stubs: {} };
  if (!syntax) return marked;
  const sides = sidesOf(dialect, change.files);
  const files = change.files.flatMap((file) => {
    const source = sides.after.get(file.path);
    return source?.root && ["code", "test"].includes(dialect.roleOf(file.path)) ? [{ file, source }] : [];
  });
  const context: Context = {
    dialect,
    syntax,
    folder,
    exemptions: findExemptions(
      syntax,
      files.map(({ source }) => source),
    ),
    originOf: originFinder(dialect, syntax, change, sides),
    testedNames: new Set(files.flatMap(({ file, source }) => namesInChangedTests(dialect, source, file))),
  };
  for (const { file, source } of files) {
    if (!paths.includes(file.path)) continue;
    // Its use may show a file to be a test's helper.
    const one = dialect.roleOf(file.path) === "code" ? markFile(context, source, file) : undefined;
    marked.files.push(file.path);
    marked.markers.push(...(one?.markers ?? []));
    Object.assign(marked.edits, one?.edits);
    Object.assign(marked.stubs, one?.stubs);
  }
  return marked;
}
