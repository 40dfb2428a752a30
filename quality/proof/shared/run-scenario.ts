import { clip, type FindingInput, type Site } from "forge-agent";
import type { Scenario } from "./scenarios.js";

const OUTPUT_LIMIT = 10_000_000;

const withLineFeeds = (text: string) => text.replaceAll("\r\n", "\n");
const lacking = (what: string, text: string, wanted: string[]) =>
  wanted.filter((one) => !withLineFeeds(text).includes(one)).map((one) => `${what} lacks ${JSON.stringify(one)}`);

/** Runs a scenario in a worktree. It returns a finding where an expectation is not met. */
export async function runScenario(
  scenario: Scenario,
  site: Site,
  cwd: string,
  seconds: number,
): Promise<FindingInput | undefined> {
  const { name, run, input, exit_code = 0, runtime_under_s = Infinity } = scenario;
  const options = { cwd, seconds, outputLimit: OUTPUT_LIMIT };
  const started = performance.now();
  const allowed = Math.min(seconds, runtime_under_s);
  const ran = await site.run(run, { ...options, input, seconds: allowed });
  const problems: string[] = [];
  if (ran.timedOut || performance.now() - started >= runtime_under_s * 1000) problems.push(`it took over ${allowed} s`);
  if (!ran.timedOut && ran.exitCode !== exit_code)
    problems.push(`it exited with ${ran.exitCode ?? "a signal"}, not ${exit_code}`);
  problems.push(...lacking("standard output", ran.stdout, scenario.stdout_contains));
  for (const pattern of scenario.stdout_matches)
    if (!new RegExp(pattern, "m").test(withLineFeeds(ran.stdout)))
      problems.push(`standard output doesn't match /${pattern}/`);
  problems.push(...lacking("standard error", ran.stderr, scenario.stderr_contains));
  // Files are read in the sandbox too, so that a link leads nowhere that the command couldn't go.
  for (const path of scenario.file_exists)
    if ((await site.run(["test", "-e", path], options)).exitCode !== 0) problems.push(`${path} doesn't exist`);
  for (const [path, wanted] of Object.entries(scenario.file_contains)) {
    const read = await site.run(["cat", "--", path], options);
    problems.push(...(read.exitCode === 0 ? lacking(path, read.stdout, wanted) : [`${path} can't be read`]));
  }
  if (problems.length === 0) return undefined;
  return {
    code: "scenario_failed",
    severity: "fail",
    message: `The scenario "${name}" fails: ${problems.join("; ")}. Change the code so that \`${run}\` meets it.`,
    evidence: clip(ran.output.trim(), 2000),
  };
}
