import { join, posix } from "node:path";
import {
  type ProcessResult,
  type Selection,
  StepFailed,
  type TestReport,
  type TestResult,
  Unavailable,
  type Workspace,
} from "forge-agent";
import { quote, reportFromJUnit } from "forge-agent/kit";
import { recordCalls } from "#kit";
import { type DeclaredTest, declaredIn } from "./declared-tests.js";
import { type Events, outcomesOf, type PackageRun, readEvents } from "./events.js";
import { folderOf, type Module, packageOf, readModules } from "./project.js";
import { type SelectedTests, selectTests } from "./selection.js";

const MAX_RESTARTS = 20;
const MAX_PATTERN_LENGTH = 60_000;

/** One test command. The config's has no `module`. */
type GoRun = ProcessResult & { logs: string[]; module?: Module };

export function requireNewEnough(output: string): void {
  const lacking = output.match(/^go: .*(requires go >= .*|toolchain not available)/m)?.[0];
  if (lacking) throw new Unavailable(`${lacking}. Install that version of Go.`);
}

/** Every test's result. A panic or an exit ends a package's process, so the tests that it hid get a run of their own. */
export async function runTests(workspace: Workspace, only?: Selection): Promise<TestReport> {
  const modules = await readModules(workspace.tree);
  const declared = declaredIn(workspace.tree);
  const report: TestReport = { tests: [], complete: true, exitCode: 0, output: "" };
  let selected = only && (await selectTests(only, workspace.tree, modules, declared));
  for (let round = 0; round <= MAX_RESTARTS && selected?.size !== 0 && !report.timedOut; round++) {
    const known = new Set(report.tests.map(({ id }) => id));
    const hidden: SelectedTests = new Map();
    for (const ran of await start(workspace, modules, selected)) {
      const events = parseRun(ran);
      if (!events) return reportFromJUnit(workspace, ran);
      report.output += events.text;
      report.timedOut ||= ran.timedOut;
      report.complete &&= ran.exitCode !== null && events.packages.every(({ status }) => status);
      if (round === 0 && report.exitCode === 0) report.exitCode = ran.exitCode;

      for (const run of events.packages) {
        const folder = folderOf(modules, run.path) ?? "";
        const inPackage = await declared(folder);
        const unbuilt = ran.module?.isNested && run.buildFailure ? folder : undefined;
        const results = resultsOf(run, inPackage, unbuilt).filter(({ id }) => !known.has(id));
        report.tests.push(...results);
        const expected = selected ? [...(selected.get(folder) ?? [])] : inPackage.map(({ name }) => name);
        const unseen = testsNeverStarted(run, results, expected);
        if (unseen.length > 0) hidden.set(folder, new Set(unseen));
      }
    }
    selected = hidden;
  }
  return report;
}

/**
 * The events of one command, or undefined if it never ran `go test`. Throws if the product's code doesn't compile. A
 * nested module that doesn't is only a failure among the results, since many are tools or samples that nobody builds.
 */
function parseRun({ module, ...ran }: GoRun): Events | undefined {
  const logs = (ran.logs.length > 0 ? ran.logs : [ran.stdout]).map(readEvents);
  const packages = logs.flatMap((log) => log.packages);
  if (packages.length === 0 && ran.logs.length === 0) return undefined;
  const text = logs.map((log) => log.text).join("") + ran.stderr;
  const failedToBuild =
    packages.length === 0 ? ran.exitCode !== 0 : packages.some(({ buildFailure }) => buildFailure === "code");
  if (!failedToBuild || ran.timedOut) return { packages, text };
  if (!module?.isNested) {
    requireNewEnough(text);
    throw new StepFailed(text);
  }
  const whole: PackageRun = {
    path: module.path,
    status: "failed",
    tests: new Map(),
    output: text,
    finished: false,
    buildFailure: "code",
  };
  return { packages: packages.length > 0 ? packages : [whole], text };
}

/** The expected tests that have no result because another test ended the package's process. */
function testsNeverStarted(run: PackageRun, results: TestResult[], expected: string[]): string[] {
  if (run.finished || results.every(({ cause }) => cause)) return [];
  const seen = new Set(results.map(({ id }) => id));
  return expected.filter((name) => !seen.has(`${run.path}.${name}`));
}

function resultsOf(run: PackageRun, declared: DeclaredTest[], unbuilt?: string): TestResult[] {
  const places = new Map(declared.toReversed().map(({ name, file, line }) => [name, { file, line }]));
  return outcomesOf(run).map(({ name, ...outcome }) =>
    name
      ? { id: `${run.path}.${name}`, ...outcome, ...places.get(name.split("/")[0] ?? "") }
      : { id: run.path, ...outcome, unbuilt },
  );
}

/** Makes any `go test` report in JSON, run again and go on after a failure. The call's own flags come later, and win. */
function goShim(selected: SelectedTests | undefined) {
  const pattern = `^(${[...new Set([...(selected?.values() ?? [])].flatMap((names) => [...names]))].join("|")})$`;
  // Vet already ran with the whole suite.
  const narrowing = selected ? ["-vet=off", ...(pattern.length < MAX_PATTERN_LENGTH ? [`-run=${pattern}`] : [])] : [];
  const script = `[ "$1" = test ] || pass "$@"
shift
case $1 in -C) cd "$2" || exit; shift 2;; -C=*) cd "\${1#-C=}" || exit; shift;; esac
for word; do shift; case $word in -failfast|--failfast|-failfast=*) ;; *) set -- "$@" "$word";; esac; done
record test -json -count=1 ${narrowing.map(quote).join(" ")} "$@"`;
  return { program: "go", script };
}

/** The config's command, or one `go test` for each module. */
async function start(workspace: Workspace, modules: Module[], selected: SelectedTests | undefined): Promise<GoRun[]> {
  const { tree, commands, dir } = workspace;
  if (commands.test) return [await recordCalls(workspace, goShim(selected), commands.test)];
  const runs: GoRun[] = [];
  for (const module of modules) {
    const owns = (path: string) => path.endsWith(".go") && packageOf(tree, modules, path)?.module === module;
    const folders = [...(selected?.keys() ?? [])].filter((folder) => owns(`${folder}/any.go`));
    if (selected ? folders.length === 0 : !tree.paths.some(owns)) continue;
    const packages = selected ? folders.map((folder) => `./${posix.relative(module.folder, folder)}`) : ["./..."];
    const options = { cwd: join(dir, module.folder), env: module.env };
    const ran = await recordCalls(workspace, goShim(selected), ["go", "test", ...packages], options);
    // A module that only pins tools has no package.
    if (!/^no packages to test$/m.test(ran.stdout)) runs.push({ ...ran, module });
  }
  return runs;
}
