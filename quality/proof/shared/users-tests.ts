import { join, relative } from "node:path";
import {
  type Conclusion,
  EpicStopped,
  type Finding,
  type Forge,
  finding,
  type NotChecked,
  type Run,
  type TestResult,
} from "forge-agent";
import { type Criterion, describeRun, messageOf } from "#kernel";
import { counted, findOwnTests, readHeldOutFolder } from "#shared";

const CRITERION = "The user's held-out tests pass.";

const isComplete = ({ state, tests }: Run): boolean => state === "ran" && !tests.some(({ cause }) => cause === "load");

/** Runs the user's held-out tests, which decide outright. `own` maps each path to base64. */
export async function runUsersTests(
  own: Record<string, string>,
  { change, tests: known = [], testWith }: Conclusion,
  roleOf: Forge["roleOf"],
): Promise<{ findings: Finding[]; criteria: Criterion[]; not_checked: NotChecked[] }> {
  const files = Object.fromEntries(Object.entries(own).map(([path, base64]) => [path, Buffer.from(base64, "base64")]));
  let runs = await testWith(files);
  // A test that the change adds may have the name of a hidden one, which a compiler refuses.
  const added = change.files.filter(({ path, before }) => before === null && roleOf(path) === "test" && !own[path]);
  if (added.length > 0 && !runs.every(isComplete)) {
    const alone = await testWith({ ...Object.fromEntries(added.map(({ path }) => [path, null])), ...files });
    if (alone.every(isComplete)) runs = alone;
  }
  const passedBefore = ({ id }: TestResult) => known.some((old) => old.id.endsWith(id) && old.status === "passed");
  const found = findOwnTests(runs, Object.keys(own), known);
  // Where the runner names no file, a held-out test can stand under an old test's name.
  const replaced = runs
    .flatMap(({ tests }) => tests)
    .filter((test) => !test.file && test.status === "failed" && passedBefore(test));
  const tests = [...found, ...replaced];
  const silent = tests.every(({ file }) => file)
    ? Object.keys(own).filter((path) => roleOf(path) === "test" && !tests.some(({ file }) => file === path))
    : [];
  const findings = judge(runs, tests);
  let result: Criterion["result"] = findings.length > 0 ? "not_checked" : "passed";
  if (findings.some(({ severity }) => severity === "fail")) result = "failed";
  const listed = tests.map(({ id, status }): Criterion["tests"][number] =>
    status === "skipped" ? { id, result: "dropped", why: "it is skipped" } : { id, result: status },
  );
  return {
    findings,
    not_checked: silent.map((what) => ({ what, why: "no test ran from this held-out file" })),
    criteria: [{ text: CRITERION, result, tests: listed }],
  };
}

function judge(runs: Run[], tests: TestResult[]): Finding[] {
  const fix = "You can't read them. Check the change against every part of the task, with other inputs than yours.";
  const broken = runs.find(({ state }) => state !== "ran");
  if (broken) {
    const message = `With the held-out tests, the project ${describeRun(broken)}.`;
    const severity = broken.state === "setup_failed" ? "unknown" : "fail";
    return [finding("held_out_fails", severity, message, { fix, evidence: broken.output })];
  }
  const failed = tests.filter(({ status }) => status === "failed");
  if (failed[0]) {
    const { id: test, message: evidence } = failed[0];
    const others = failed.length > 1 ? ` and ${counted(failed.length - 1, "other")} fail` : " fails";
    return [finding("held_out_fails", "fail", `The held-out test ${test}${others}.`, { fix, test, evidence })];
  }
  if (tests.length === 0) {
    const message = "None of the held-out tests ran. Put each at a path where the project's test command finds it.";
    return [finding("held_out_missing", "unknown", message, { evidence: runs.map(({ output }) => output).join("\n") })];
  }
  const skipped = tests.find(({ status }) => status === "skipped");
  if (!skipped) return [];
  const message = `The held-out test ${skipped.id} is skipped, so it shows nothing.`;
  return [finding("held_out_missing", "review", message, { needs_person: true })];
}

/** Stops an epic, before any worker is paid, if its held-out tests can't be used or a worker could read them. */
export async function requireHidden(forge: Forge, folder: string, base: string, signal: AbortSignal): Promise<void> {
  const stop = (message: string) => new EpicStopped({ kind: "error", cause: "held_out.unusable", message });
  const own = await readHeldOutFolder(forge, folder).catch((error: unknown) => {
    throw stop(messageOf(error));
  });
  const exposed = (how: string) =>
    stop(`A worker could read the held-out tests in ${folder}: ${how}. Move them to a new folder that git ignores.`);
  const { repository } = forge;
  const inRepository = relative(repository.root, folder);
  const isInside = !inRepository.startsWith("../");
  if (isInside && (await repository.git(["rev-list", "-1", base, "--tags", "--", `${inRepository || "."}`])))
    throw exposed("they are in the repository's history");
  // With no sandbox, a worker can read whatever the user can.
  if (forge.config.isolation === "none") return;
  const places = [folder, ...(isInside ? [inRepository] : [])];
  const paths = places.flatMap((place) => Object.keys(own).map((path) => join(place, path)));
  const probe = ["sh", "-c", 'while IFS= read -r file; do head -c 1 -- "$file" && exit 0; done; exit 1'];
  const { exitCode } = await forge.withSite({ purpose: "read", commit: base, signal }, (site) =>
    site.run(probe, { input: `${paths.join("\n")}\n`, seconds: forge.secondsFor("check") }),
  );
  if (exitCode === 0) throw exposed("the sandbox can reach them");
}
