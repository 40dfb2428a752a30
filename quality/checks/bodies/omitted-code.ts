import { changedLinesWith } from "../syntax/lines.js";
import { type Suspect, suspectAt } from "../syntax/new-code.js";
import type { Source } from "../syntax/source.js";

const OMISSION = /(\/\/|#|\/\*) *(\.\.\.|…) *\(?\p{L}/u;

/** Comments that open with an ellipsis, as `// ... rest unchanged` does, in a file that lost as much as it gained. */
export function findOmittedCode(source: Source): Suspect[] {
  const { file } = source;
  if (file.churn < 2 * file.changedLines.length || changedLinesWith(OMISSION, file).length === 0) return [];
  const message = "This comment stands in for code that the change left out. Put the code back.";
  // A comment that follows another continues its sentence.
  const comments = source.find(source.root, "comments");
  return comments
    .filter((comment) => comment.text().search(OMISSION) === 0 && comment.prev()?.kind() !== comment.kind())
    .map((comment) => suspectAt(comment, { code: "stub", severity: "review", message }));
}
