// New code that no test on this machine can be asked to run.

import { posix } from "node:path";
import type { Exemption } from "#shared";
import type { SgNode } from "../syntax.js";
import type { Span } from "./dialect.js";
import type { FunctionSyntax, MarkerSyntax } from "./marker-syntax.js";
import type { Region } from "./regions.js";
import { extentOf, type Source } from "./source-file.js";
import { holds, spanOf } from "./text.js";

/** Where the usual layouts keep programs that a person starts by hand. Under `src`, these are a package's names. */
const STANDALONE = /^((?!src\/)[^/]+\/)*(examples?|benches|benchmarks?)\/|^(docs?|scripts)\//;
const NO_PARAMETERS = /\((&?self|void)?\)/;
const PLATFORM = "(windows|win32|darwin|macos|linux|[a-z]*bsd|solaris|plan9|android|ios|wasm)";
/** A module named after a platform, or a Go or C file with one in its path: their builds choose files that way. */
const PLATFORM_FILE = new RegExp(`(^|/)_?${PLATFORM}\\.\\w+$|(^|[/_-])${PLATFORM}([_/][^.]*)?\\.(go|[ch](pp|c)?)$`);

/** The parts of a file that depend on the platform: each function, test or `if` that asks about it. */
function findPlatformCode(syntax: MarkerSyntax, source: Source): Span[] {
  const { root, text } = source;
  if (!root) return [];
  const pattern = syntax.platformCheck && new RegExp(syntax.platformCheck, "g");
  const checks = [...(pattern ? text.matchAll(pattern) : [])]
    .map(({ index, 0: match }) => ({ start: index, end: index + match.length }))
    // A comment has no tokens.
    .filter((check) => source.tokensIn(check).length > 0);
  const conditional = syntax.conditionalCode?.(root) ?? [];
  if (checks.length === 0) return conditional;

  const tests = source.tests.map(extentOf);
  const functions = syntax.functions(root).map(({ node }) => spanOf(node));
  const statements = root.children().map(spanOf);
  const around = (check: Span) =>
    tests.find((test) => holds(test, check)) ??
    functions.findLast((fn) => holds(fn, check)) ??
    statements.find((statement) => holds(statement, check));
  return [...conditional, ...checks.flatMap((check) => around(check) ?? [])];
}

/** The statement of a function that has just one. */
function onlyStatement(source: Source, { statements: [first], starts }: Region): SgNode | undefined {
  const rest = first && starts && source.tokensIn({ start: spanOf(first).end, end: spanOf(starts.body).end });
  return rest?.every(({ text }) => text === "}") ? first : undefined;
}

/** Whether a body only returns a literal, or is the language's way to say "abstract" or "do nothing". */
function isPlaceholder(syntax: MarkerSyntax, source: Source, region: Region): boolean {
  const statement = onlyStatement(source, region);
  if (!statement) return false;
  return syntax.placeholder?.test(statement.text()) || !source.tokensIn(spanOf(statement)).some(({ isName }) => isName);
}

const isInImport = ({ text }: Source, { start }: Span): boolean =>
  /^(import|from|use) /.test(text.slice(text.lastIndexOf("\n", start) + 1, start));

export interface Exemptions {
  /** Why no test has to run this place in a file, if there is a reason. */
  ofPlace(source: Source, place: Span): Exemption | undefined;
  /** The same for the function that a region starts. */
  ofFunction(source: Source, fn: FunctionSyntax, region: Region): Exemption | undefined;
  /** Whether a function has no parameter and one line, and its own file calls it. */
  mayBeSeam(source: Source, fn: FunctionSyntax, region: Region): boolean;
}

/** `sources` are the head's changed files, with the tests among them. */
export function findExemptions(syntax: MarkerSyntax, sources: Source[]): Exemptions {
  const platformCode = new Map(sources.map((source) => [source, findPlatformCode(syntax, source)]));
  const mainBlocks = new Map(
    sources.map((source) => [source, (source.root && syntax.mainBlocks?.(source.root).map(spanOf)) ?? []]),
  );
  const isIn = (spans: Map<Source, Span[]>, source: Source, place: Span) =>
    spans.get(source)?.some((span) => holds(span, place)) ?? false;

  /** Where a name is used, other than in `own`. A plain import is no use. */
  const usesOf = (name: string, home: Source, own: Span) =>
    sources.flatMap((source) =>
      source.tokens
        .filter((token) => token.isName && token.text === name && !(source === home && holds(own, token)))
        .filter((token) => !isInImport(source, token) || isIn(platformCode, source, token))
        .map((token) => ({ source, token })),
    );
  const isOnlyUsedIn = (spans: Map<Source, Span[]>, name: string, home: Source, own: Span) => {
    const uses = [...spans.values()].some((some) => some.length > 0) ? usesOf(name, home, own) : [];
    return uses.length > 0 && uses.every(({ source, token }) => isIn(spans, source, token));
  };

  for (const source of sources) {
    const whole = { start: 0, end: source.text.length };
    const { name } = posix.parse(source.path);
    if (PLATFORM_FILE.test(source.path) || isOnlyUsedIn(platformCode, name, source, whole))
      platformCode.get(source)?.push(whole);
  }

  const ofPlace: Exemptions["ofPlace"] = (source, place) => {
    if (STANDALONE.test(source.path) || isIn(mainBlocks, source, place)) return "entry point";
    return isIn(platformCode, source, place) ? "platform code" : undefined;
  };
  return {
    ofPlace,
    mayBeSeam: (source, { node, body, name }, region) =>
      NO_PARAMETERS.test(source.text.slice(spanOf(node).start, spanOf(body).start)) &&
      onlyStatement(source, region)?.text().includes("\n") === false &&
      usesOf(name, source, spanOf(node)).some((use) => use.source === source),
    ofFunction(source, { node, name }, region) {
      const own = spanOf(node);
      if (name === "main" || isOnlyUsedIn(mainBlocks, name, source, own)) return "entry point";
      if (isPlaceholder(syntax, source, region)) return "placeholder";
      return isOnlyUsedIn(platformCode, name, source, own) ? "platform code" : ofPlace(source, own);
    },
  };
}
