import type { FindingInput } from "forge-agent";
import { languageOf, type SgNode } from "#syntax";
import { branchLookups } from "./answers/branches.js";
import { type Example, Examples } from "./answers/examples.js";
import type { Lookup } from "./answers/lookup.js";
import { findSpecialCases, nonTrivial } from "./answers/special-cases.js";
import { tableLookups } from "./answers/tables.js";
import { fixedResultOf } from "./bodies/empty-body.js";
import { constantOf } from "./syntax/constants.js";
import { rulesFor } from "./syntax/grammar.js";
import { onNewCode, type Suspect, suspectAt } from "./syntax/new-code.js";
import type { Routine } from "./syntax/routine.js";
import { type Source, sourceAt, sourceBefore, sourceOf, type Tools } from "./syntax/source.js";
import { mayBelongToTests } from "./test-support.js";

interface Answer extends Suspect {
  /** It is hard-coded if the tests hold each of these. */
  examples: Example[];
  /** The functions by which a test can reach it: its own, and its callers in the file. */
  names: string[];
}

function answerAt(node: SgNode, message: string, examples: Example[], { name, text }: Routine, source: Source): Answer {
  const callers = source.routines.filter((one) => one.text.includes(`${name}(`) && source.isProduct(one));
  const names = [...new Set([name, ...callers.map((caller) => caller.name)])].filter(Boolean);
  const finding = { code: "hard_coded_answer", severity: "review", message: `${name} ${message}` } as const;
  return { ...suspectAt(node, finding, text.includes(node.text()) ? text : undefined), examples, names };
}

function specialCases(lookup: Lookup, routine: Routine, source: Source, tools: Tools): Answer[] {
  const cases = findSpecialCases(lookup, routine, source);
  const [first] = cases;
  if (!first || !routine.name) return [];
  // Branches may have become a table, or moved to another function.
  const before = sourceBefore(source.file, tools);
  const old = before && new Examples(before, (node) => before.isProduct(node));
  if (cases.every(({ key, output }) => old?.has({ input: key, output }))) return [];
  const examples = cases.map(({ input, size, output }) => ({ input, size, output }));
  const message =
    "has a case for the tests' own input, not a rule for all inputs. Compute the result, and remove the special case.";
  return [answerAt(first.node, message, examples, routine, source)];
}

/** A function that takes an input, and only returns literals. A method may do so to fit an interface. */
function ignoredInput(routine: Routine, source: Source): Answer[] {
  const result = fixedResultOf(routine);
  const output = nonTrivial(result ? constantOf(result) : []);
  if (!result || output.length === 0 || routine.parameters.length === 0 || routine.isMethod) return [];
  const message = "ignores its input, and returns what a test expects. Compute the result from the input.";
  return [answerAt(result, message, [{ input: [], output }], routine, source)];
}

/** Keeps the answers that the tests hold, whether the change touched those tests or not. */
function confirm(answers: Answer[], changedTests: Map<string, "test">, tools: Tools): FindingInput[] {
  const mayHaveTests = (path: string) =>
    changedTests.has(path) || (languageOf(path) && (mayBelongToTests(path) || rulesFor(path)?.inlineTests));
  const paths = tools.search([...new Set(answers.flatMap(({ names }) => names))]).filter(mayHaveTests);
  const missing = new Map(answers.map((answer) => [answer, answer.examples]));
  for (const path of paths) {
    const source = sourceAt(path, tools.read(path), tools, changedTests.get(path));
    if (!source?.hasTests) continue;
    const tests = new Examples(source, (node) => source.isTest(node));
    for (const [answer, examples] of missing)
      missing.set(
        answer,
        examples.filter((example) => !tests.has(example, answer.names)),
      );
  }
  const findings = answers.filter((answer) => missing.get(answer)?.length === 0).map(({ finding }) => finding);
  // A table with two readers is still one table.
  return [...new Map(findings.map((finding) => [`${finding.file}:${finding.line}`, finding])).values()];
}

export const { each, conclude } = onNewCode<Answer, "test">((file, tools) => {
  const source = file.changedLines.length > 0 ? sourceOf(file, tools) : undefined;
  if (!source?.hasProduct) return { suspects: [], extra: source?.isTestFile ? "test" : undefined };
  const routines = source.routines.filter((routine) => source.touches(routine) && source.isProduct(routine));
  const inRoutines = routines.flatMap((routine) => [
    ...branchLookups(routine, source).flatMap((lookup) => specialCases(lookup, routine, source, tools)),
    ...ignoredInput(routine, source),
  ]);
  const inTables = tableLookups(source).flatMap(([routine, lookup]) => specialCases(lookup, routine, source, tools));
  return { suspects: [...inRoutines, ...inTables] };
}, confirm);
