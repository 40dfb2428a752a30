import { changedLinesWith } from "../syntax/lines.js";
import { type Suspect, suspectAt } from "../syntax/new-code.js";
import { anyOf } from "../syntax/patterns.js";
import type { Source } from "../syntax/source.js";

const OMISSION = anyOf(
  /(\.\.\.|…) *\(?(the )?(rest of|existing|remaining|other|previous) [\w ]{0,20}(code|implementation|methods|functions|logic|file)\b/i,
  /(rest of (the )?(code|file|class|function|implementation)|existing code) ((remains|stays|is) )?(unchanged|the same|goes here)/,
);

/** Comments such as `// ... rest of the code unchanged`, in a file that lost lines. */
export function findOmittedCode(source: Source): Suspect[] {
  const { file } = source;
  if (file.churn <= file.changedLines.length || changedLinesWith(OMISSION, file).length === 0) return [];
  const message = "This comment stands in for code that the change left out. Put the code back.";
  return source
    .find(source.root, "comments")
    .filter((comment) => /^(\/\/|#|\/\*) [^\n]*$/.test(comment.text().trimEnd()) && OMISSION.test(comment.text()))
    .map((comment) => suspectAt(comment, { code: "stub", severity: "review", message }));
}
