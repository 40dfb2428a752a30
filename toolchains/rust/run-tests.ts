import { join, relative, resolve } from "node:path";
import {
  type Command,
  type Selection,
  StepFailed,
  type TestReport,
  type TestResult,
  Unavailable,
  type Workspace,
} from "forge-agent";
import { recordCalls, reportFromJUnit } from "forge-agent/kit";
import { doctestOf, type HarnessRun, listedIn, readCargoOutput, readHarness, type Section } from "./output.js";
import { scopeOf } from "./project.js";
import { expireBuilds } from "./setup.js";
import { type Crate, readCrate, type Target, targetsOf } from "./targets.js";

const MAX_RESTARTS = 20;
const MAX_FILTERS = 1000;

/** Makes any `cargo test` go on after a failure, and say which program is which. */
const CARGO = {
  program: "cargo",
  script: `case $1 in +*) export RUSTUP_TOOLCHAIN=\${1#+}; shift;; esac
seen= skip=
for word; do
  shift
  [ -z "$skip" ] || { skip=; continue; }
  case $seen:$word in
    :test|:t) seen=test; set -- "$@" test --no-fail-fast --message-format=json;;
    :-q|:--quiet|:-v|:--verbose|test:-q|test:--quiet|test:-v|test:-vv|test:--verbose|test:--no-fail-fast|test:--message-format=*) ;;
    test:--message-format) skip=1;;
    test:--) seen=harness; set -- "$@" --;;
    harness:-q|harness:--quiet|harness:--nocapture|harness:--no-capture) ;;
    :[!-]*) seen=other; set -- "$@" "$word";;
    *) set -- "$@" "$word";;
  esac
done
case $seen in test|harness) record "$@";; *) pass "$@";; esac`,
};

/** The flags that pick these targets. Picking a package too would change the features, and so rebuild. */
const flagsOf = (targets: Target[]) => [
  ...new Set(targets.map(({ kind, name }) => (kind === "lib" ? "--lib" : `--${kind}=${name}`))),
];

export async function runTests(workspace: Workspace, only?: Selection): Promise<TestReport> {
  const { tree, dir, commands } = workspace;
  const [{ targets, top }, scope] = await Promise.all([targetsOf(workspace), scopeOf(tree)]);
  await expireBuilds(
    workspace,
    targets.map(({ root }) => root),
  );
  const crates = new Map<Target, Promise<Crate>>();
  const crateOf = (target: Target) =>
    crates.get(target) ?? (crates.set(target, readCrate(tree, target.root)).get(target) as Promise<Crate>);
  const targetOf = ({ source, isDoc }: Section) =>
    targets.find(({ kind, name, root }) =>
      isDoc
        ? kind === "lib" && name.replaceAll("-", "_") === source.replaceAll("-", "_")
        : root === relative(dir, source),
    );
  const report: TestReport = { tests: [], complete: true, exitCode: 0, output: "" };

  async function start(command: Command) {
    const ran = await recordCalls(workspace, CARGO, command);
    if (ran.exitCode === 127)
      throw new Unavailable(`The test command needs a program that is not on PATH. Install it. ${ran.output}`);
    const logs = ran.logs.map(readCargoOutput);
    const sections = logs.flatMap((log) => log.sections);
    const output = logs.map(({ text, errors }) => errors ?? text).join("") + ran.stderr;
    const lacking = output.match(/^error: (rustc \S+ is not supported by|linker `\S+` not found).*/m)?.[0];
    if (lacking) throw new Unavailable(`${lacking} Install what the project needs.`);
    const neverRan = logs.length > 0 && sections.length === 0 && ran.exitCode !== 0;
    if (!ran.timedOut && (neverRan || logs.some(({ errors }) => errors))) throw new StepFailed(output);
    report.timedOut ||= ran.timedOut;
    return { ran, sections, output };
  }
  const cargoTest = (flags: string[], ...args: string[]) => ["cargo", "test", ...scope, ...flags, "--", ...args];
  const sectionFor = async (target: Target, ...args: string[]) =>
    (await start(cargoTest(flagsOf([target]), ...args))).sections.find((section) => targetOf(section) === target)
      ?.text ?? "";

  /** An exit or an abort hides the tests after it. They run again one at a time, which also shows the one to blame. */
  async function recover(target: Target, { results }: HarnessRun, asked?: string[]): Promise<void> {
    const listed = listedIn(await sectionFor(target, "--list"));
    for (const name of results.keys()) if (!listed.includes(name)) results.delete(name);
    for (let round = 0; round < MAX_RESTARTS && !report.timedOut; round++) {
      const hidden = listed.filter((name) => !results.has(name) && asked?.includes(name) !== false);
      if (hidden.length === 0) return;
      const text = await sectionFor(target, "--test-threads=1", "--exact", ...hidden.slice(0, MAX_FILTERS));
      const again = readHarness(text);
      if (again.unfinished)
        again.results.set(again.unfinished, {
          status: "failed",
          message: `The test process ended during this test.\n${text}`,
        });
      const found = [...again.results].filter(([name]) => hidden.includes(name));
      for (const [name, result] of found) results.set(name, result);
      if (found.length === 0) return;
    }
  }

  async function resultsOf(section: Section, asked?: string[]): Promise<TestResult[]> {
    const target = targetOf(section);
    const id = section.isDoc
      ? `${target?.package ?? section.source}/doc`
      : (target?.id ?? relative(dir, section.source));
    const run = readHarness(section.text);
    if (target?.harness === false && !section.isDoc && !run.addsUp)
      return [
        {
          id,
          file: target.root,
          status: section.failed ? "failed" : "passed",
          message: section.failed ? section.text : undefined,
        },
      ];
    if (run.started && !run.addsUp && target && !section.isDoc && !commands.test && !report.timedOut)
      await recover(target, run, asked);
    const crate = target && (await crateOf(target));
    const results = [...run.results].map(([name, result]): TestResult => {
      const doctest = section.isDoc ? doctestOf(name) : undefined;
      if (!doctest) return { id: `${id}::${name}`, ...result, ...crate?.placeOf(name) };
      return {
        id: `${id}::${doctest.item}`,
        ...result,
        file: relative(dir, resolve(top, doctest.path)),
        line: doctest.line,
      };
    });
    // Doctests of one item share an id, and are told apart by their order in the file.
    results.sort((a, b) => (a.file ?? "").localeCompare(b.file ?? "") || (a.line ?? 0) - (b.line ?? 0));
    const unexplained = section.failed || !run.started || (!run.addsUp && (section.isDoc || commands.test));
    if (unexplained && results.every(({ status }) => status !== "failed"))
      results.push({
        id,
        status: "failed",
        cause: "load",
        message: `The test program ended without a full report.\n${section.text}`,
      });
    return results;
  }

  async function take(command: Command, asked?: string[]): Promise<TestReport | undefined> {
    const { ran, sections, output } = await start(command);
    if (ran.logs.length === 0) return reportFromJUnit(workspace, ran);
    for (const section of sections) report.tests.push(...(await resultsOf(section, asked)));
    report.output += output;
    report.complete &&= ran.exitCode !== null;
    if (report.exitCode === 0) report.exitCode = ran.exitCode;
    return undefined;
  }

  /** The runs that cover a selection, or nothing where it names a file that no crate is seen to hold. */
  async function narrowed({
    files = [],
    tests = [],
  }: Selection): Promise<{ command: Command; asked?: string[] }[] | undefined> {
    const held = await Promise.all(targets.map(async (target) => ({ target, crate: await crateOf(target) })));
    const sources = files.filter(tree.has);
    if (sources.some((file) => !held.some(({ crate }) => crate.files.has(file)))) return undefined;
    if (tests.some(({ cause, file }) => cause === "load" || !file)) return undefined;
    const namesIn = (target: Target) =>
      tests.flatMap(({ id }) => (id.startsWith(`${target.id}::`) ? id.slice(target.id.length + 2) : []));
    const touched = held.filter(({ crate }) => sources.some((file) => crate.files.has(file)));
    const chosen = targets.filter(
      (target) =>
        target.tested &&
        (touched.some((one) => one.target === target) ||
          namesIn(target).length > 0 ||
          tests.some(({ id }) => id === target.id)),
    );
    const [plain, custom] = [chosen.filter(({ harness }) => harness), chosen.filter(({ harness }) => !harness)];
    const names = plain.flatMap(namesIn);
    const toList = plain.filter((target) => touched.some((one) => one.target === target));
    if (toList.length > 0)
      for (const section of (await start(cargoTest(flagsOf(toList), "--list"))).sections) {
        const crate = held.find(({ target }) => target === targetOf(section))?.crate;
        names.push(...listedIn(section.text).filter((name) => crate && sources.includes(crate.placeOf(name).file)));
      }
    const documented = sources.filter((file) =>
      touched.some(({ target, crate }) => target.hasDoctests && crate.files.has(file)),
    );
    const texts = await tree.readAll(documented);
    const docs = [
      ...documented.filter((_, index) =>
        ["```", "~~~", "///     ", "//!     ", "include_str"].some((sign) => texts[index]?.includes(sign)),
      ),
      ...tests.flatMap(({ id, file }) => (/^[^:/]+\/doc::/.test(id) && file) || []),
    ];
    return [
      ...(names.length > MAX_FILTERS
        ? [{ command: cargoTest(flagsOf(plain)) }]
        : names.length > 0
          ? [{ command: cargoTest(flagsOf(plain), "--exact", ...names), asked: names }]
          : []),
      ...(custom.length > 0 ? [{ command: cargoTest(flagsOf(custom)) }] : []),
      // Rustdoc shows an included file by the path that led to it, so only the last part is sure to match.
      ...(docs.length > 0
        ? [
            {
              command: cargoTest(
                ["--doc"],
                ...new Set(
                  docs.map((file) =>
                    file.endsWith(".rs") ? relative(top, join(dir, file)) : file.replace(/.*\//, ""),
                  ),
                ),
              ),
            },
          ]
        : []),
    ];
  }

  const runs = (only && !commands.test && (await narrowed(only))) || [
    { command: commands.test ?? cargoTest([]), asked: undefined },
  ];
  for (const { command, asked } of runs) {
    const foreign = await take(command, asked);
    if (foreign) return foreign;
  }
  return report;
}
