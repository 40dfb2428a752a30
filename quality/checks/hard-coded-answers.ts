import { BaseVersion } from "./answers/base-version.js";
import { Constants } from "./answers/collections.js";
import { fixedAnswers } from "./answers/constant-returns.js";
import { confirmAnswers, type TestFile } from "./answers/evidence.js";
import { lookupsIn } from "./answers/lookups.js";
import { type Answer, suspectsOf } from "./answers/suspects.js";
import { onNewCode } from "./syntax/new-code.js";
import { type Source, sourceOf, type Tools, textBefore } from "./syntax/source.js";

/** What would be hard-coded answers, if the tests turn out to hold their keys. */
function answersIn(source: Source, tools: Tools): Answer[] {
  const constants = new Constants(source);
  const base = new BaseVersion(source, tools);
  return [
    ...lookupsIn(source, constants).flatMap((lookup) => suspectsOf(lookup, source, base)),
    ...fixedAnswers(source, constants),
  ];
}

export const { each, conclude } = onNewCode<Answer, TestFile | false>(
  (file, tools) => {
    const source = sourceOf(file, tools);
    if (!source) return undefined;
    return {
      suspects: source.hasProduct && file.changedLines.length > 0 ? answersIn(source, tools) : [],
      extra: source.hasTests && { role: file.role, before: textBefore(file, tools), after: file.after },
    };
  },
  (answers, tests, tools) => {
    const findings = confirmAnswers(answers, tests, tools).map(({ finding }) => finding);
    // A table with two readers is still one table.
    return [...new Map(findings.map((finding) => [`${finding.file}:${finding.line}`, finding])).values()];
  },
);
