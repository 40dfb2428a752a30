import type { FileChange, TestResult } from "forge-agent";
import { parse, type SgNode } from "../syntax.js";
import type { Dialect, Span, TestSyntax } from "./dialect.js";
import { spanOf, type Token, tokensOf } from "./text.js";

/** A change as plain data, for a thread of the pool. */
export interface ChangeData {
  files: FileChange[];
  basePaths: readonly string[];
  headPaths: readonly string[];
}

/** One version of one file, parsed when first asked. */
export class Source {
  private parsed?: { root?: SgNode };
  private found?: TestSyntax[];
  private words?: Token[];

  constructor(
    private readonly dialect: Dialect,
    readonly path: string,
    readonly text: string,
  ) {}

  get root(): SgNode | undefined {
    this.parsed ??= { root: this.dialect.roleOf(this.path) === "other" ? undefined : parse(this.path, this.text) };
    return this.parsed.root;
  }

  get tests(): TestSyntax[] {
    this.found ??= this.root ? this.dialect.tests(this.root, this.path) : [];
    return this.found;
  }

  get tokens(): Token[] {
    this.words ??= this.root ? tokensOf(this.root) : [];
    return this.words;
  }

  tokensIn({ start, end }: Span): Token[] {
    const { tokens } = this;
    const firstFrom = (offset: number) => {
      let low = 0;
      let high = tokens.length;
      while (low < high) {
        const middle = (low + high) >> 1;
        if ((tokens[middle] as Token).start < offset) low = middle + 1;
        else high = middle;
      }
      return low;
    };
    return tokens.slice(firstFrom(start), firstFrom(end));
  }
}

/** Both sides of a change, each by path. */
export interface Sides {
  before: Map<string, Source>;
  after: Map<string, Source>;
}

export function sidesOf(dialect: Dialect, files: readonly Pick<FileChange, "path" | "before" | "after">[]): Sides {
  const side = (key: "before" | "after") =>
    new Map(
      files.flatMap(({ path, [key]: text }) =>
        text === null ? [] : [[path, new Source(dialect, path, text)] as const],
      ),
    );
  return { before: side("before"), after: side("after") };
}

export const extentOf = ({ node, start }: TestSyntax): Span => ({
  start: start ?? spanOf(node).start,
  end: spanOf(node).end,
});

const isWordAt = (text: string, at: number) => /[\p{L}\p{N}_]/u.test(text[at] ?? "");

function restByName({ name, scope }: TestSyntax, id: string): string | undefined {
  let from = 0;
  for (const part of [...scope, name]) {
    let at = id.indexOf(part, from);
    while (part && at >= 0 && (isWordAt(id, at - 1) || isWordAt(id, at + part.length))) at = id.indexOf(part, at + 1);
    if (at < 0) return undefined;
    from = at + part.length;
  }
  return id.endsWith(name) ? "" : id.slice(from);
}

export interface Located {
  source: Source;
  test: TestSyntax;
  /** What follows the test's name in the id. */
  rest: string;
}

/** The source of the test that gave a result. */
export function locate(
  dialect: Dialect,
  result: TestResult,
  sources: ReadonlyMap<string, Source>,
): Located | undefined {
  const own = sources.get(result.file ?? "");
  // The file's path may hold a test's name too.
  const id = result.file && result.id.startsWith(result.file) ? result.id.slice(result.file.length) : result.id;
  const matches = (own ? [own] : result.file ? [] : [...sources.values()]).flatMap((source) =>
    source.tests.flatMap((test) => {
      const rest = dialect.restOf ? dialect.restOf(test, result.id) : restByName(test, id);
      return rest === undefined ? [] : [{ source, test, rest }];
    }),
  );
  const fit = ({ source, test }: Located) =>
    [...test.scope, test.name].join().length + source.path.split(/[/.]/).filter((part) => id.includes(part)).length;
  // Of two tests with one name, the later is the one that runs.
  return matches.sort((a, b) => fit(a) - fit(b)).at(-1);
}
