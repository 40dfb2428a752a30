import { stripVTControlCharacters } from "node:util";
import { type ProcessResult, StepFailed, type TestReport, type Workspace } from "forge-agent";
import { quote } from "forge-agent/kit";
import { readReports } from "./reports.js";
import { collectResults } from "./results.js";

const FAILED_TOTAL =
  /^(?:\[ERROR\] )?Tests run: \d+, Failures: (?!0, Errors: 0,)\d+, Errors: \d+, Skipped: \d+(?:, Flakes: \d+)?\r?$/m;
const CRASHED = /forked VM terminated without properly|There was (a timeout|an error)( or other error)? in the fork/;
const NOT_BUILT = /COMPILATION ERROR|Compilation failure|Fatal error compiling|Could not resolve dependencies/;

/**
 * A POM may bind checks of style or coverage to a phase before the tests end. They judge the clean run. They would
 * refuse the proof's own edits, such as a copied test, and any run of only some tests.
 */
export const WITHOUT_CHECKS = [
  ...["checkstyle", "spotless.check", "spring-javaformat", "fmt", "formatter", "impsort", "pmd", "cpd", "spotbugs"].map(
    (plugin) => `-D${plugin}.skip=true`,
  ),
  "-Djacoco.haltOnFailure=false",
].join(" ");

export function mavenArguments({ temp }: Workspace, own: string, classes?: string[]): string[] {
  const selects = classes && !/-D\s*test=/.test(own);
  return [
    "--batch-mode",
    ...(/(^|\s)(-f[afn]e?|--fail-\S+)(\s|$)/.test(own) ? [] : ["--fail-at-end"]),
    "-Dsurefire.skipAfterFailureCount=0",
    // Java takes no notice of TMPDIR.
    `-Djava.io.tmpdir=${temp}`,
    ...(selects
      ? [
          `-Dtest=${classes.flatMap((name) => [name, `${name}$*`]).join()}`,
          "-DfailIfNoTests=false",
          "-Dsurefire.failIfNoSpecifiedTests=false",
        ]
      : []),
  ].map(quote);
}

/** What Surefire says on the console. It is told to ignore failures, so its totals stand in for the exit code. */
export function watchSurefire() {
  const seen = { failures: false, crash: false };
  const rest = { stdout: "", stderr: "" };
  const onOutput = (text: string, stream: keyof typeof rest) => {
    const joined = rest[stream] + text;
    const end = joined.lastIndexOf("\n") + 1;
    const lines = stripVTControlCharacters(joined.slice(0, end));
    rest[stream] = joined.slice(end).slice(-1000);
    seen.failures ||= FAILED_TOTAL.test(lines);
    seen.crash ||= CRASHED.test(lines);
  };
  return { seen, onOutput };
}

export async function mavenReport(
  workspace: Workspace,
  ran: ProcessResult,
  seen: ReturnType<typeof watchSurefire>["seen"],
): Promise<TestReport> {
  const cases = await readReports(workspace);
  const text = stripVTControlCharacters(ran.output);
  const errors = text.split("\n").filter((line) => line.startsWith("[ERROR]"));
  const output = ran.exitCode !== 0 && errors.length > 0 ? errors.join("\n") : text;
  const stopped = ran.exitCode !== 0 && !ran.timedOut && !seen.crash;
  if (
    stopped &&
    (cases?.length === 0 ||
      (!seen.failures && NOT_BUILT.test(output)) ||
      /^\[ERROR\] Failed to execute goal \S*compiler/m.test(output))
  )
    throw new StepFailed(output);
  return {
    tests: await collectResults(workspace.tree, cases ?? []),
    complete: cases !== undefined && !seen.crash,
    exitCode: ran.exitCode === 0 && seen.failures ? 1 : ran.exitCode,
    timedOut: ran.timedOut,
    output,
  };
}
