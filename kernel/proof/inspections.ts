import { StepFailed } from "../errors.js";
import type { Finding } from "../schema/receipt.js";
import type { Diagnostic, Inspection } from "./toolchain.js";
import { finding, type Trial } from "./trial.js";

/** Lint, types and format. Only what the base doesn't have counts, and the base is read only where the head has something. */
export async function inspect({ suite, change, notChecked }: Trial): Promise<Finding[]> {
  if (!suite.part.toolchain.inspect)
    notChecked.push({ what: "lint", why: `the ${suite.part.toolchain.name} toolchain has no linter` });
  const paths = change.files.map(({ path }) => path);
  const inspectionsOf = async (tree: typeof change.head): Promise<Inspection[]> =>
    suite.part.toolchain.inspect && tree.paths.length > 0
      ? suite
          .inspect(tree.id, paths.filter(tree.has))
          .catch((error: unknown) => (error instanceof StepFailed ? [] : Promise.reject(error)))
      : [];
  const head = await inspectionsOf(change.head);
  for (const { step, skipped } of head) if (skipped) notChecked.push({ what: step, why: skipped });
  const base = head.some(({ diagnostics }) => diagnostics.length > 0) ? await inspectionsOf(change.base) : [];
  const files = new Map(change.files.map((file) => [file.path, file]));
  const isOnChangedLine = ({ file, line }: Diagnostic) =>
    Number(files.get(file ?? "")?.changedLines.includes(line ?? 0) ?? false);
  return head.flatMap(({ step, tool, configured, diagnostics }) => {
    const before = base.find((other) => other.step === step && other.tool === tool);
    const known = new Map<string, number>();
    for (const { file, message } of before?.diagnostics ?? [])
      known.set(`${file}\0${message}`, (known.get(`${file}\0${message}`) ?? 0) + 1);
    // Where a message came once more, the one to show is that on a changed line.
    const fresh = diagnostics
      .toSorted((a, b) => isOnChangedLine(a) - isOnChangedLine(b))
      .filter(({ file, message }) => {
        const key = `${files.get(file ?? "")?.movedFrom ?? file}\0${message}`;
        known.set(key, (known.get(key) ?? 0) - 1);
        return (known.get(key) ?? 0) < 0;
      });
    const severity = configured || before?.configured ? "fail" : "note";
    return fresh.map(({ file, line, message }) =>
      finding(step, severity, `${tool}: ${message.replace(/\.$/, "")}. Mend it.`, { file, line }),
    );
  });
}
