import type { CheckedFile, CheckTools, Role } from "forge-agent";
import { type CheckRules, findKinds, lineOf, type ParsedFile, type SgNode } from "#syntax";
import { mayBelongToTests } from "../test-support.js";
import { type Group, kindsIn, rulesFor } from "./grammar.js";
import { idiom } from "./idioms.js";
import { Routine } from "./routine.js";

export type Tools = CheckTools<SgNode>;

/** Vendored, generated and example code. */
const NOT_PROJECT_CODE = idiom(
  "notProjectCode",
  /(^|\/)(vendor|_vendor|third_?party)\/|^(docs?|examples?)\/|\.pb\.\w+$/,
);

/** If no toolchain claims a file, its path decides. */
export const holdsTests = ({ path, role }: CheckedFile): boolean =>
  role === "test" || (role === "other" && mayBelongToTests(path));

/** One version of a source file. It caches what several checks need. */
export class Source implements ParsedFile {
  #routines?: Routine[];
  #testSpans?: [number, number][];
  /** The new and changed lines. Undefined if all are. */
  readonly #changed?: ReadonlySet<number>;
  readonly isTestFile: boolean;

  constructor(
    readonly file: CheckedFile,
    readonly rules: CheckRules,
    readonly text: string,
    private readonly tools: Tools,
  ) {
    if (file.before !== null || file.movedFrom) this.#changed = new Set(file.changedLines);
    this.isTestFile = holdsTests(file);
  }

  /** A file is parsed when a check first needs its tree. */
  get root(): SgNode {
    const root = this.tools.parse(this.file.path, this.text);
    if (!root) throw new Error(`there is no parser for ${this.file.path}`);
    return root;
  }

  /** The one pass over the whole tree. Checks look closer only if a routine's text calls for it. */
  get routines(): Routine[] {
    this.#routines ??= this.find(this.root, "functions").map((node) => new Routine(node, this.text));
    return this.#routines;
  }

  find(within: SgNode, ...groups: Group[]): SgNode[] {
    return findKinds(within, kindsIn(this.rules, ...groups));
  }

  /** The innermost routine at an offset in the text. */
  routineAt(offset: number): Routine | undefined {
    const { routines } = this;
    let low = 0;
    let high = routines.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((routines[middle]?.start ?? 0) <= offset) low = middle + 1;
      else high = middle;
    }
    while (low > 0 && (routines[low - 1]?.end ?? 0) <= offset) low--;
    return routines[low - 1];
  }

  routineAround(node: SgNode): Routine | undefined {
    return this.routineAt(node.range().start.index);
  }

  /** Whether any of its lines is new or changed. */
  touches(part: SgNode | Routine): boolean {
    if (!this.#changed) return true;
    const [first, last] = part instanceof Routine ? part.lines : [lineOf(part), part.range().end.line + 1];
    for (let line = first; line <= last; line++) if (this.#changed.has(line)) return true;
    return false;
  }

  get hasProduct(): boolean {
    return !this.isTestFile && this.file.role !== "runner";
  }

  get hasTests(): boolean {
    return this.isTestFile || this.testSpans.length > 0;
  }

  isProduct(part: SgNode | Routine): boolean {
    return this.hasProduct && !this.isTest(part);
  }

  isTest(part: SgNode | Routine): boolean {
    if (this.isTestFile) return true;
    if (this.testSpans.length === 0) return false;
    const index = part instanceof Routine ? part.start : part.range().start.index;
    return this.testSpans.some(([from, to]) => from <= index && index < to);
  }

  /** The offsets of the file's inline tests. */
  private get testSpans(): [number, number][] {
    this.#testSpans ??= (this.rules.inlineTests?.(this) ?? [])
      .map((item) => item.range())
      .map(({ start, end }) => [start.index, end.index]);
    return this.#testSpans;
  }
}

/** Checks take a file in turn, so the last one is all there is to keep. A tree is far larger than its text. */
let last: { file: CheckedFile; source: Source | undefined } | undefined;

/** The head's side of a changed file. Every check gets the same object. */
export function sourceOf(file: CheckedFile, tools: Tools): Source | undefined {
  if (last?.file !== file) last = { file, source: file.churn > 0 ? read(file, tools) : undefined };
  return last.source;
}

export const textBefore = (file: CheckedFile, tools: Tools): string | null =>
  file.movedFrom ? tools.read(file.movedFrom, "before") : file.before;

export const sourceBefore = (file: CheckedFile, tools: Tools): Source | undefined =>
  sourceAt(file.path, textBefore(file, tools), tools, file.role);

/** Any text, read as if all of it were new. */
export function sourceAt(path: string, text: string | null, tools: Tools, role: Role = "other"): Source | undefined {
  return read({ path, role, before: null, after: text, changedLines: [], churn: 0 }, tools);
}

function read(file: CheckedFile, tools: Tools): Source | undefined {
  const text = file.after;
  const rules = rulesFor(file.path);
  if (!rules || text === null || NOT_PROJECT_CODE.test(file.path)) return undefined;
  return new Source(file, rules, text, tools);
}
