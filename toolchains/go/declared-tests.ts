import { posix } from "node:path";
import type { Tree } from "forge-agent";
import { lineOf, parse } from "forge-agent/kit";

export interface DeclaredTest {
  name: string;
  file: string;
  line: number;
}

export const isTestName = (name: string): boolean =>
  name !== "TestMain" && /^(Test|Fuzz|Example)(?!\p{Ll})/u.test(name);

const byBlob = new Map<string, Omit<DeclaredTest, "file">[]>();
const MAX_REMEMBERED = 20_000;

/** The tests that each folder declares. `go test` names no files, so their places come from the source. */
export function declaredIn(tree: Tree): (folder: string) => Promise<DeclaredTest[]> {
  const files = new Map<string, string[]>();
  for (const path of tree.paths.filter((path) => path.endsWith("_test.go")))
    files.set(posix.dirname(path), [...(files.get(posix.dirname(path)) ?? []), path]);
  const keyOf = (file: string) => tree.blobId(file) ?? "";
  if (byBlob.size > MAX_REMEMBERED) byBlob.clear();
  return async (folder) => {
    const own = files.get(folder) ?? [];
    const unread = own.filter((file) => !byBlob.has(keyOf(file)));
    const texts = unread.length > 0 ? await tree.readAll(unread) : [];
    for (const [index, file] of unread.entries()) {
      const functions = (parse(file, texts[index] ?? "")?.children() ?? [])
        .filter((node) => node.is("function_declaration"))
        .map((node) => ({ name: node.field("name")?.text() ?? "", line: lineOf(node) }));
      byBlob.set(
        keyOf(file),
        functions.filter(({ name }) => isTestName(name)),
      );
    }
    return own.flatMap((file) => (byBlob.get(keyOf(file)) ?? []).map((test) => ({ ...test, file })));
  };
}
