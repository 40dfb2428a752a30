import { posix } from "node:path";
import type { Change, Reading, TestResult, Toolchain, Tree, Tripwire } from "forge-agent";
import { languageOf } from "forge-agent/kit";
import { randomLetters } from "#kit";

const EXPECTED = /\.(expected|golden|want|ans)(\.\w+)?$/;

/** Copies a case that is plain data, such as `sum.in` with `sum.expected`, and spoils what it expects. */
async function copyCase(tree: Tree, candidates: TestResult[]): Promise<Tripwire | undefined> {
  const stems = new Map(
    tree.paths.filter((path) => EXPECTED.test(path)).map((path) => [posix.basename(path).replace(EXPECTED, ""), path]),
  );
  const file = candidates.flatMap(({ id }) => id.split(/[\s:/.[\]]+/).flatMap((word) => stems.get(word) ?? []))[0];
  if (!file) return undefined;
  const stem = file.replace(EXPECTED, "");
  const paths = tree.paths.filter((path) => path.startsWith(`${stem}.`));
  const texts = await tree.readAll(paths);
  if (texts.includes(null)) return undefined;
  const marker = randomLetters(tree.id);
  const copies = paths.map((path, index) => [
    stem + marker + path.slice(stem.length),
    path === file ? `~wrong~ ${texts[index]}` : texts[index],
  ]);
  const evidence = `a copy of this case passed with \`~wrong~\` put before what it expects`;
  return { edits: Object.fromEntries(copies), wires: [{ marker, file, line: 1, evidence }] };
}

/** Tests in a language that another toolchain can read get that toolchain's tripwire. */
export async function tripwire(
  toolchains: readonly Toolchain[],
  change: Change,
  candidates: TestResult[],
  reading: Reading,
): Promise<Tripwire | undefined> {
  for (const other of toolchains) {
    const canRead = change.head.paths.some((path) => languageOf(path) === other.name && other.roleOf(path) === "test");
    const wired = canRead ? await other.tripwire?.(change, candidates, reading) : undefined;
    if (wired) return { ...wired, only: undefined };
  }
  return copyCase(change.head, candidates);
}
