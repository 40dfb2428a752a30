import { posix } from "node:path";
import type { Change, Examination, TestResult } from "forge-agent";
import type { TestSpan } from "#shared";

export const wordsIn = (text: string): Set<string> => new Set(text.match(/[\p{L}_][\p{L}\p{N}_]*/gu));

const textOf = ({ files }: Change, side: "base" | "head", path: string): string =>
  files.find((file) => file.path === path)?.[side === "base" ? "before" : "after"] ?? "";

/** How the tests of the changed files are written, on each side of a change. */
export class TestSources {
  private constructor(
    private readonly examination: Examination,
    private readonly spans: Record<"base" | "head", Record<string, TestSpan>>,
  ) {}

  static async read(examination: Examination, base: TestResult[], head: TestResult[]): Promise<TestSources> {
    const { change, toolchain, reading } = examination;
    return new TestSources(examination, {
      base: (await toolchain.locateTests?.(change, "base", base, reading)) ?? {},
      head: (await toolchain.locateTests?.(change, "head", head, reading)) ?? {},
    });
  }

  /** Undefined for a test in a file that didn't change, or that the toolchain can't read. */
  span(side: "base" | "head", id: string): TestSpan | undefined {
    return this.spans[side][id];
  }

  text(side: "base" | "head", id: string): string | undefined {
    const span = this.span(side, id);
    return span && textOf(this.examination.change, side, span.file).slice(span.start, span.end);
  }

  lineAtBase(id: string): number | undefined {
    const span = this.span("base", id);
    return span && textOf(this.examination.change, "base", span.file).slice(0, span.start).split("\n").length;
  }

  holdsTests(path: string): boolean {
    return Object.values(this.spans.base).some(({ file }) => file === path);
  }

  /** A file's text without its tests. */
  outsideTests(side: "base" | "head", path: string): string {
    const text = textOf(this.examination.change, side, path);
    const spans = Object.values(this.spans[side]).filter(({ file }) => file === path);
    let rest = "";
    let at = 0;
    for (const { start, end } of spans.toSorted((a, b) => a.start - b.start)) {
      rest += text.slice(at, Math.max(at, start));
      at = Math.max(at, end);
    }
    return rest + text.slice(at);
  }

  /** The words of the changed product files on one side, their own names included. */
  productWordsAt(side: "base" | "head"): Set<string> {
    const { change, toolchain } = this.examination;
    const paths = change.files.map(({ path }) => path).filter((path) => toolchain.roleOf(path) === "code");
    const texts = paths
      .filter(change[side].has)
      .map((path) => `${posix.parse(path).name} ${this.outsideTests(side, path)}`);
    return wordsIn(texts.join("\n"));
  }

  /** Those of them that the other side lacks. */
  productWordsOnlyAt(side: "base" | "head"): Set<string> {
    const other = this.productWordsAt(side === "base" ? "head" : "base");
    return new Set([...this.productWordsAt(side)].filter((word) => !other.has(word)));
  }
}
