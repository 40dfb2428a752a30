// What `classifyByUsage` must know of a file's syntax.
import type { FileChange } from "forge-agent";
import type { Dialect, Span } from "./dialect.js";
import { inlineTestsOf } from "./inline-tests.js";
import { extentOf, Source } from "./source-file.js";
import { holds } from "./text.js";

function outsideInlineTests(dialect: Dialect, source: Source): (span: Span) => boolean {
  const blocks = inlineTestsOf(dialect, source);
  return (span) => !blocks.some((block) => holds(block, span));
}

/** The files that a runner may treat as test files. Each is read at the base, or at the head if it is new. */
export function findTestFiles(
  dialect: Dialect,
  { files, patterns }: { files: FileChange[]; patterns: RegExp[] },
): string[] {
  return files.flatMap(({ path, before, after }) => {
    const source = new Source(dialect, path, before ?? after ?? "");
    const isNamed = patterns.some((pattern) => pattern.test(path));
    const hasTests = source.tests.length > 0 && source.tests.map(extentOf).some(outsideInlineTests(dialect, source));
    return isNamed || hasTests ? path : [];
  });
}

interface Users {
  users: { path: string; text: string; imports: boolean }[];
  module: string;
  names: string[];
}

/** Whether one of these files, outside its inline tests, imports `module` or has a path with one of `names` in it. */
export function usedByProduct(dialect: Dialect, { users, module, names }: Users): boolean {
  const parts = (text: string) => `/${text.replace(/["`<>\\.]/g, "/")}/`;
  const isPath = (text: string) => names.some((name) => parts(text).includes(parts(name)));
  return users.some(({ path, text, imports }) => {
    const source = new Source(dialect, path, text);
    const own = source.tokens.filter(outsideInlineTests(dialect, source));
    const mentions = (tokens: typeof own) => tokens.some((token) => token.text === module);
    if (imports && (mentions(own) || !mentions(source.tokens))) return true;
    const embedded = (source.root && dialect.embeddedPaths?.(source.root, path)) || [];
    return own.some((token) => !token.isName && isPath(token.text)) || embedded.some(isPath);
  });
}
