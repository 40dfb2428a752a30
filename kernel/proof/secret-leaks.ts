import type { FileChange } from "../git/change.js";
import type { Finding } from "../schema/receipt.js";
import type { Redactor } from "../secrets/redactor.js";
import { isDistinctive } from "../secrets/redactor.js";

/** Finds new secrets in a change, and redaction marks that a worker copied into a file in place of one. */
export function findLeaks(files: readonly FileChange[], redactor: Redactor): Finding[] {
  const { marks } = redactor;
  const beforeOf = new Map(files.map(({ path, before }) => [path, before ?? ""]));
  return files.flatMap(({ path, movedFrom, after }): Finding[] => {
    if (after === null) return [];
    const before = beforeOf.get(movedFrom ?? path) ?? "";
    const at = (offset: number) => ({ check: "secrets", file: path, line: after.slice(0, offset).split("\n").length });
    const leak = redactor
      .find(after)
      .find(
        ({ from, to, isWhole, secret }) =>
          isWhole && isDistinctive(secret.value) && !before.includes(after.slice(from, to)),
      );
    if (leak) {
      const { name, declared } = leak.secret;
      const message = `This holds the value of ${name}. Read it from the environment.`;
      return [{ code: "secret", severity: declared ? "fail" : "review", message, ...at(leak.from) }];
    }
    const mark = marks.find((one) => after.includes(one) && !before.includes(one));
    if (!mark) return [];
    const message = `This holds ${mark}, which Forge shows in place of a secret.`;
    const fix = "Restore the line with git, and edit only around it.";
    return [{ code: "redaction_mark", severity: "review", message, fix, ...at(after.indexOf(mark)) }];
  });
}
