import { cp, mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { join, relative } from "node:path";
import { pathToFileURL } from "node:url";
import type { Environment, Selection, TestReport, TestResult, Workspace } from "forge-agent";
import { quote } from "forge-agent/kit";
import { missingProgram, prependPath, readOwnJUnit } from "#kit";
import { resolveCommand } from "./package-manager.js";
import type { ProbeEvent, ProbeRequest, Reported } from "./probe/protocol.js";
import { resultsOf, SEPARATOR, sourceOf } from "./results.js";
import { correctFileResults, isPlainScript } from "./source/node-test-files.js";
import { parseTap } from "./tap.js";

const LONE_SCRIPT = /^node (?:\.\/)?(\w[\w./-]*\.[cm]?js)$/;
/** They all go into one argument. */
const MAX_NAMES = 50;
const NO_REPORT =
  "Forge saw no runner reach its end. It reads node:test, Vitest, Jest, Mocha, AVA, Jasmine and tap by itself, TAP on standard output, and JUnit XML in $FORGE_REPORT_DIR.";

/** Runs the project's own test command, with the probe in each of its Node processes. */
export async function runTests(workspace: Workspace, only?: Selection): Promise<TestReport> {
  const command = workspace.commands.test ?? "node --test";
  const report = (await runByName(workspace, command, only)) ?? (await runCommand(workspace, command, only));
  // A lone script of plain assertions reports nothing by itself, and is one test to `node --test`.
  const file = report.complete || report.timedOut ? undefined : command.match(LONE_SCRIPT)?.[1];
  const isPlain = file && isPlainScript(file, await workspace.tree.read(file));
  return isPlain ? runCommand(workspace, `node --test ${file}`, only) : report;
}

/** Undefined if a name didn't pick its test out, as for a subtest, whose parent has to run. */
async function runByName(workspace: Workspace, command: string, only?: Selection): Promise<TestReport | undefined> {
  const { byName, files = [], tests = [] } = only ?? {};
  if (!byName || files.length > 0 || tests.length === 0 || tests.length > MAX_NAMES) return undefined;
  const titles = tests.map(({ id }) => (id.split(SEPARATOR).at(-1) ?? "").replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"));
  const report = await runCommand(workspace, command, only, `(${titles.join("|")})$`);
  const ran = report.tests.filter(({ status }) => status !== "skipped");
  const wasRun = ({ id, file }: TestResult) => ran.some((test) => test.id === id || (test.id === file && test.cause));
  return report.complete && tests.every(wasRun) ? { ...report, tests: ran } : undefined;
}

async function runCommand(
  workspace: Workspace,
  command: string,
  only?: Selection,
  titles?: string,
): Promise<TestReport> {
  const { dir, tree } = workspace;
  // Transpilers and coverage tools leave alone what lies under node_modules.
  const folder = join(workspace.cache, "node_modules/forge-probe");
  const wanted = { files: filesOf(workspace, only), titles };
  const env = await placeProbe(workspace, folder, wanted);
  const ran = await workspace.run(await resolveCommand(workspace, "test", command), { env, outputLimit: 20_000_000 });
  const events = await readEvents(folder);
  const reports: (Reported[] | undefined)[] = events.flatMap((event) => (event.type === "ended" ? [event.tests] : []));
  for (const { text, from } of events.filter((event) => event.type === "tap"))
    reports.push(from ? (await import("./node-tap.js")).parseTapFile(text, from) : parseTap(text));
  const count = (type: ProbeEvent["type"]) => events.filter((event) => event.type === type).length;
  if (count("began") === 0) reports.push((await readJUnitTests(workspace)) ?? parseTap(ran.stdout));
  const complete = count("began") === count("ended") + count("tap") && reports.every(Boolean);
  if (!complete && ran.exitCode === 127 && workspace.overridden.test) throw missingProgram(command, ran.output);
  const deferred = events.flatMap((event) => (event.type === "exit" && event.code ? event.code : []));
  const reported = reports.flatMap((tests) => tests ?? []);
  const left = events.flatMap((event) => (event.type === "left" ? sourceOf(tree, relative(dir, event.file)) : []));
  const { kept, unfinished } = await correctFileResults(tree, resultsOf(reported, dir, tree), left);
  return {
    tests: [...kept, ...unfinished],
    complete,
    exitCode: ran.exitCode === 0 ? (deferred[0] ?? Number(unfinished.length > 0)) : ran.exitCode,
    // The probe has each runner exit with 0.
    failedBesides: count("began") > 0 && ran.exitCode !== 0,
    timedOut: ran.timedOut,
    output: complete ? ran.output : `${ran.output}\n${NO_REPORT}`,
  };
}

function filesOf({ dir }: Workspace, only?: Selection): string[] | undefined {
  const files = [...(only?.files ?? []), ...(only?.tests ?? []).map(({ file }) => file)];
  if (files.length === 0 || !files.every((file) => file !== undefined)) return undefined;
  return [...new Set(files)].map((file) => join(dir, file));
}

async function placeProbe(
  workspace: Workspace,
  folder: string,
  wanted: Pick<ProbeRequest, "files" | "titles">,
): Promise<Environment> {
  const shims = join(folder, "bin");
  const nodeOptions = [
    `--require ${JSON.stringify(join(folder, "preload.cjs"))}`,
    `--test-reporter=${pathToFileURL(join(folder, "node-test.cjs"))} --test-reporter-destination=stdout`,
  ].join(" ");
  const request: ProbeRequest = { nodeOptions, shims, cache: join(workspace.cache, "transforms"), ...wanted };
  const shim = `#!/bin/sh
probe=${quote(nodeOptions)}
case "$NODE_OPTIONS" in *"$probe"* | *forge-probe*) ;; *) export NODE_OPTIONS="$probe $NODE_OPTIONS" ;; esac
# Node wants a destination for each reporter once there are two.
case " $* " in
  *" --test-reporter-destination"*) ;;
  *" --test-reporter"*) set -- --test-reporter-destination=stdout "$@" ;;
esac
IFS=:
for folder in $PATH; do
  [ "$folder" != ${quote(shims)} ] && [ -f "$folder/node" ] && [ -x "$folder/node" ] && exec "$folder/node" "$@"
done
exit 127
`;
  await rm(folder, { recursive: true, force: true });
  await cp(new URL("probe", import.meta.url), folder, {
    recursive: true,
    filter: (file) => !/\.d\.[cm]?ts$/.test(file),
  });
  await mkdir(shims);
  await writeFile(join(shims, "node"), shim, { mode: 0o755 });
  await writeFile(join(folder, "request.json"), JSON.stringify(request));
  return {
    ...prependPath(workspace, shims),
    NODE_OPTIONS: [nodeOptions, workspace.env.NODE_OPTIONS].filter(Boolean).join(" "),
  };
}

async function readEvents(folder: string): Promise<ProbeEvent[]> {
  const text = await readFile(join(folder, "events.jsonl"), "utf8").catch(() => "");
  return text
    .split("\n")
    .filter(Boolean)
    .map((line): ProbeEvent => {
      try {
        return JSON.parse(line);
      } catch {
        // A process died while it wrote: a runner that never ended.
        return { type: "began" };
      }
    });
}

const readJUnitTests = async (workspace: Workspace): Promise<Reported[] | undefined> =>
  (await readOwnJUnit(workspace))?.map(({ suite, classname, name, seconds, ...result }) => ({
    ...result,
    ms: seconds && seconds * 1000,
    names: [classname || suite, name].filter((part) => part && part !== result.file),
  }));
