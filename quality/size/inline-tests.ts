import { diffArrays } from "diff";
import type { FileChange } from "forge-agent";
import { type CheckRules, findLanguage, parse } from "#syntax";

/** The same change to a file without the tests that it holds beside its code, as Rust's files do. */
export async function withoutInlineTests(file: FileChange): Promise<FileChange> {
  const url = findLanguage(file.path)?.checks;
  const rules: CheckRules | undefined = url && (await import(url)).default;
  if (!rules?.inlineTests || file.churn === 0) return file;

  const [before, after] = [file.before, file.after].map((text) => text && removeTests(rules, file.path, text));
  if (before === file.before && after === file.after) return file;
  const changedLines: number[] = [];
  let line = 0;
  let churn = 0;
  for (const { added, removed, count } of diffArrays(splitLines(before), splitLines(after))) {
    if (added || removed) churn += count;
    if (added) changedLines.push(...Array.from({ length: count }, (_, index) => line + index + 1));
    if (!removed) line += count;
  }
  return { ...file, before: before ?? null, after: after ?? null, changedLines, churn };
}

const splitLines = (text?: string | null): string[] => (text ? text.trimEnd().split("\n") : []);

function removeTests(rules: CheckRules, path: string, text: string): string {
  const root = parse(path, text);
  const tests = (root && rules.inlineTests?.({ root, text })?.map((node) => node.range())) ?? [];
  const isTest = (line: number) => tests.some(({ start, end }) => start.line <= line && line <= end.line);
  return text
    .split("\n")
    .filter((_, line) => !isTest(line))
    .join("\n");
}
