import { join, posix } from "node:path";
import { type Selection, StepFailed, type TestReport, type TestResult, Unavailable, type Workspace } from "forge-agent";
import { quote, recordCalls, reportFromJUnit } from "forge-agent/kit";
import { declaredIn } from "./declared.js";
import { outcomesOf, type PackageRun, readEvents } from "./events.js";
import { folderOf, modulesOf, packageOf } from "./project.js";

/** Package folder to the names of its tests, or to nothing for all of them. */
type Wanted = Map<string, Set<string> | undefined>;

const MAX_RESTARTS = 20;
const MAX_PATTERN_LENGTH = 60_000;

export const requireNewEnough = (output: string): void => {
  const lacking = output.match(/^go: .*(requires go >= .*|toolchain not available)/m)?.[0];
  if (lacking) throw new Unavailable(`${lacking}. Install that version of Go.`);
};

/** Every test's result. A panic or an exit ends a package's process, so the tests that it hid get a run of their own. */
export async function runTests(workspace: Workspace, only?: Selection): Promise<TestReport> {
  const { tree, commands } = workspace;
  const modules = await modulesOf(tree);
  const declared = declaredIn(tree);

  async function wantedBy({ files = [], tests = [] }: Selection): Promise<Wanted | undefined> {
    const wanted: Wanted = new Map();
    const want = (folder: string, names: string[]) => {
      const known = wanted.has(folder) ? wanted.get(folder) : new Set<string>();
      wanted.set(folder, known && names.length > 0 ? new Set([...known, ...names]) : undefined);
    };
    for (const { file, test } of [
      ...files.map((file) => ({ file, test: undefined })),
      ...tests.map((test) => ({ file: test.file, test })),
    ]) {
      if (file === undefined) return undefined;
      const folder = packageOf(tree, modules, file)?.folder;
      if (folder === undefined) continue;
      const inPackage = await declared(folder);
      // Data or helpers that lie beside no test may serve any.
      if (inPackage.length === 0 && !file.endsWith("_test.go")) return undefined;
      const names = inPackage.filter((one) => one.file === file).map(({ name }) => name);
      const named = test?.id.match(/\.((?:Test|Fuzz|Example)[^./]*)(?:\/|$| #)/)?.[1];
      if (inPackage.length > 0) want(folder, test ? (named ? [named] : []) : names);
    }
    return wanted;
  }

  /** The config's command, or one `go test` for each module. */
  async function start(wanted: Wanted | undefined) {
    const names = await Promise.all(
      [...(wanted ?? [])].map(async ([folder, some]) =>
        some ? [...some] : (await declared(folder)).map(({ name }) => name),
      ),
    );
    const pattern = `^(${[...new Set(names.flat())].join("|")})$`;
    const filter = wanted && pattern.length < MAX_PATTERN_LENGTH ? quote(`-run=${pattern}`) : "";
    // The call's own flags come later and win, but for -failfast. Vet has had its say in the whole run.
    const script = `[ "$1" = test ] || pass "$@"
shift
case $1 in -C) cd "$2" || exit; shift 2;; -C=*) cd "\${1#-C=}" || exit; shift;; esac
for word; do shift; case $word in -failfast|--failfast|-failfast=*) ;; *) set -- "$@" "$word";; esac; done
record test -json -count=1 ${wanted ? "-vet=off" : ""} ${filter} "$@"`;
    const standIn = { program: "go", script };
    if (commands.test) return [await recordCalls(workspace, standIn, commands.test)];
    const runs = [];
    for (const module of modules) {
      const owns = (path: string) => packageOf(tree, modules, path)?.module === module;
      const folders = [...(wanted?.keys() ?? [])].filter((folder) => owns(`${folder}/any.go`));
      if (wanted ? folders.length === 0 : !tree.paths.some((path) => path.endsWith(".go") && owns(path))) continue;
      const packages = wanted ? folders.map((folder) => `./${posix.relative(module.folder, folder)}`) : ["./..."];
      const ran = await recordCalls(workspace, standIn, ["go", "test", ...packages], {
        cwd: join(workspace.dir, module.folder),
        env: module.env,
      });
      // A module that only pins tools has no package.
      if (!/^no packages to test$/m.test(ran.stdout)) runs.push(ran);
    }
    return runs;
  }

  async function resultsOf(run: PackageRun): Promise<TestResult[]> {
    const inPackage = await declared(folderOf(modules, run.path) ?? "");
    const places = new Map(inPackage.toReversed().map(({ name, file, line }) => [name, { file, line }]));
    return outcomesOf(run).map(({ name, ...outcome }) =>
      name
        ? { id: `${run.path}.${name}`, ...outcome, ...places.get(name.split("/")[0] ?? "") }
        : { id: run.path, ...outcome },
    );
  }

  const asked = only && (await wantedBy(only));
  const report: TestReport = { tests: [], complete: true, exitCode: 0, output: "" };
  const tried = new Set<string>();
  for (let round = 0, wanted = asked; round <= MAX_RESTARTS && wanted?.size !== 0; round++) {
    const hidden: Wanted = new Map();
    const known = new Set(report.tests.map(({ id }) => id));
    for (const ran of await start(wanted)) {
      if (ran.exitCode === 127)
        throw new Unavailable(`The test command needs a program that is not on PATH. Install it. ${ran.output}`);
      const logs = (ran.logs.length > 0 ? ran.logs : [ran.stdout]).map(readEvents);
      const packages = logs.flatMap((log) => log.packages);
      if (packages.length === 0 && ran.logs.length === 0) return reportFromJUnit(workspace, ran);
      const text = logs.map((log) => log.text).join("") + ran.stderr;
      requireNewEnough(text);
      if (
        !ran.timedOut &&
        ((packages.length === 0 && ran.exitCode !== 0) || packages.some(({ unbuilt }) => unbuilt === "code"))
      )
        throw new StepFailed(text);
      report.output += text;
      report.timedOut ||= ran.timedOut;
      report.complete &&= ran.exitCode !== null && packages.every(({ status }) => status);
      if (round === 0 && report.exitCode === 0) report.exitCode = ran.exitCode;
      for (const run of packages) {
        const results = (await resultsOf(run)).filter(({ id }) => !known.has(id));
        report.tests.push(...results);
        for (const { id } of results) tried.add(id);
        const folder = folderOf(modules, run.path);
        if (run.finished || folder === undefined || !results.some(({ cause }) => !cause)) continue;
        const names = [...(asked?.get(folder) ?? (await declared(folder)).map(({ name }) => name))];
        const unseen = names.filter((name) => !tried.has(`${run.path}.${name}`));
        if (unseen.length > 0) hidden.set(folder, new Set(unseen));
      }
    }
    wanted = report.timedOut ? new Map() : hidden;
  }
  return report;
}
