import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { Environment, TestResult, Workspace } from "forge-agent";
import { parseXml } from "#kit";
import { elementsOf, googleCases, isGoogleTest, reporterFor, textOf, xmlCases } from "./frameworks.js";

/** A test as `ctest --show-only=json-v1` lists it. */
export interface RegisteredTest {
  name: string;
  command?: string[];
  properties?: { name: string; value: unknown }[];
}

/** A result, with the command that gave it. */
export type TracedResult = TestResult & { command?: string[]; mustFail?: boolean };

/**
 * A shim for ctest on PATH, so that its results are read behind any command or script. Each call lists its tests, then
 * runs them and keeps their whole output. Tests that call ctest themselves get the real one.
 */
const SHIM = `#!/bin/sh
PATH=\${PATH#*:}
call=$(mktemp -d "$FORGE_CTEST_CALLS/$(ls "$FORGE_CTEST_CALLS" | wc -l | tr -d ' ')-XXXXXX")
for arg do
  shift
  [ "$arg" = --stop-on-failure ] || set -- "$@" "$arg"
done
ctest "$@" --show-only=json-v1 > "$call/listing.json"
exec ctest "$@" --output-junit "$call/junit.xml" --test-output-size-passed 50000000 --test-output-size-failed 50000000
`;

const callsOf = ({ temp }: Workspace) => join(temp, "ctest-calls");

export async function shimVariables(workspace: Workspace): Promise<Environment> {
  const bin = join(workspace.temp, "ctest-shim");
  await Promise.all([bin, callsOf(workspace)].map((folder) => mkdir(folder, { recursive: true })));
  await writeFile(join(bin, "ctest"), SHIM, { mode: 0o755 });
  return { PATH: `${bin}${delimiter}${workspace.env.PATH}`, FORGE_CTEST_CALLS: callsOf(workspace), GTEST_COLOR: "no" };
}

export function parseListing(json: string): RegisteredTest[] | undefined {
  try {
    return JSON.parse(json.slice(json.indexOf("{"))).tests;
  } catch {
    return undefined;
  }
}

const propertyOf = ({ properties = [] }: RegisteredTest, name: string) =>
  properties.find((property) => property.name === name)?.value;

/** The results of every call of ctest: nothing where there was no call, and `complete: false` where one didn't report. */
export async function readCalls(
  workspace: Workspace,
): Promise<{ tests: TracedResult[]; complete: boolean } | undefined> {
  const calls = (await readdir(callsOf(workspace))).sort((a, b) => Number.parseInt(a, 10) - Number.parseInt(b, 10));
  const read = (call: string, name: string) => readFile(join(callsOf(workspace), call, name), "utf8").catch(() => "");
  const tests: TracedResult[] = [];
  let reported = false;
  for (const call of calls) {
    const listing = parseListing(await read(call, "listing.json"));
    // Such as `ctest --version`.
    if (!listing) continue;
    reported = true;
    const report = listing.length > 0 ? await parseXml(await read(call, "junit.xml")) : {};
    if (!report) return { tests, complete: false };
    const unclaimed = elementsOf(report, "testcase");
    for (const test of listing) {
      const at = unclaimed.findIndex((one) => textOf(one, "@name") === test.name);
      const [element] = at < 0 ? [] : unclaimed.splice(at, 1);
      if (!element) continue;
      const why = textOf(elementsOf(element, "skipped")[0], "@message");
      const output = stripVTControlCharacters(
        textOf(elementsOf(element, "system-out")[0]).replaceAll("[NON-XML-CHAR-0x1B]", "\x1b"),
      );
      const whole: TestResult = {
        id: test.name,
        status: statusOf(textOf(element, "@status"), why),
        seconds: Number(textOf(element, "@time")) || undefined,
        message: [why, output].join("\n").trim(),
      };
      const results = await collectResults(workspace, test, whole, output);
      tests.push(
        ...results.map((result) => ({
          ...result,
          command: test.command,
          mustFail: propertyOf(test, "WILL_FAIL") === true,
        })),
      );
    }
  }
  return reported ? { tests, complete: true } : undefined;
}

/** ctest reports a program that is missing as it does one that asked to be skipped. */
function statusOf(status: string, why: string): TestResult["status"] {
  if (status === "run") return "passed";
  return status === "disabled" || (status === "notrun" && /^(SKIP_|Disabled)/.test(why)) ? "skipped" : "failed";
}

async function collectResults(
  workspace: Workspace,
  test: RegisteredTest,
  whole: TestResult,
  output: string,
): Promise<TestResult[]> {
  const filter = test.command?.find((arg) => arg.startsWith("--gtest_filter="))?.split("=")[1];
  const isOneCase = filter !== undefined && !/[*?:-]/.test(filter);
  const cases = isGoogleTest(output) ? googleCases(output) : await reportedCases(workspace, test, output);
  if (cases && propertyOf(test, "WILL_FAIL") && whole.status === "passed")
    return cases.map((one) => (one.status === "failed" ? { ...one, status: "skipped" } : one));
  if (!cases)
    return [
      { ...whole, id: isOneCase ? filter : whole.id, message: whole.status === "passed" ? undefined : whole.message },
    ];
  // It failed after its last case, say for a leak.
  if (whole.status !== "failed" || cases.some(({ status }) => status === "failed")) return cases;
  return isOneCase ? [{ ...whole, id: filter }] : [...cases, { ...whole, cause: "load" }];
}

/** Catch2 and doctest print no line for a case that passes, so a program with many cases runs once more, for its report. */
async function reportedCases(
  workspace: Workspace,
  test: RegisteredTest,
  output: string,
): Promise<TestResult[] | undefined> {
  const reporter = reporterFor(output);
  if (!reporter || !test.command || (reporter.cases === 1 && test.command.length > 1)) return undefined;
  const file = join(workspace.temp, "cases.xml");
  const variables = (propertyOf(test, "ENVIRONMENT") as string[] | undefined) ?? [];
  await writeFile(file, "");
  await workspace.run(["env", ...variables, ...test.command, ...reporter.args(file)], {
    cwd: `${propertyOf(test, "WORKING_DIRECTORY") ?? workspace.dir}`,
  });
  return xmlCases(await readFile(file, "utf8"));
}
