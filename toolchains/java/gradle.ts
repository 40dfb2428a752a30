import { readFile, realpath, writeFile } from "node:fs/promises";
import { join, relative } from "node:path";
import { type Environment, type ProcessResult, StepFailed, type TestReport, type Workspace } from "forge-agent";
import { quote } from "forge-agent/kit";
import { type Case, collectResults } from "./results.js";

/**
 * Gradle's own XML names tests by their display names, which can't be selected or found in source, so a listener
 * reports them. Compilation comes from a build cache that is keyed by content; a test task never does.
 */
const INIT_SCRIPT = `
if (gradle.parent != null) return
def log = new File(System.getenv('FORGE_GRADLE_LOG'))
def tell = { entry -> synchronized (log) { log.append(groovy.json.JsonOutput.toJson(entry) + '\\n', 'UTF-8') } }
def classes = System.getenv('FORGE_GRADLE_CLASSES')?.tokenize(',')
gradle.settingsEvaluated { settings ->
  settings.buildCache.local.directory = new File(System.getenv('FORGE_GRADLE_CACHE'))
  settings.buildCache.remote?.enabled = false
}
gradle.taskGraph.whenReady { graph ->
  graph.allTasks.findAll { it instanceof Test }.each { task ->
    def dir = task.project.projectDir.path
    task.outputs.upToDateWhen { false }
    task.outputs.doNotCacheIf('Results are never replayed') { true }
    task.ignoreFailures = false
    task.failFast = false
    if (classes) {
      // An exclusion can only narrow what the project selects.
      task.exclude { file -> !file.directory && !classes.contains((file.name - '.class').tokenize('$')[0]) }
      task.filter.failOnNoMatchingTests = false
    }
    if (task.hasProperty('failOnNoDiscoveredTests')) task.failOnNoDiscoveredTests = false
    task.addTestListener([
      beforeSuite: { suite -> if (suite.parent == null) tell([open: 1]) },
      afterSuite: { suite, result -> if (suite.parent == null) tell([open: -1]) },
      beforeTest: { test -> },
      afterTest: { test, result ->
        def trace = new StringWriter()
        result.exceptions.each { it.printStackTrace(new PrintWriter(trace)) }
        tell([dir: dir, classname: test.className, name: test.name, result: result.resultType.name(), trace: trace.toString(), ms: result.endTime - result.startTime])
      },
    ] as TestListener)
  }
}
`;

type Entry =
  | { open: number }
  | { dir: string; classname: string | null; name: string; result: keyof typeof STATUSES; trace: string; ms: number };
const STATUSES = { SUCCESS: "passed", FAILURE: "failed", SKIPPED: "skipped" } as const;
const CRASHED =
  /Process 'Gradle Test Executor \d+' finished with|Could not complete execution for Gradle Test|Test process encountered an unexpected problem/;
const NOT_BUILT = /^Execution failed for task '\S*:(compile|process|generate)\w*'/m;

const logOf = ({ reports }: Workspace) => join(reports, "gradle.jsonl");

export async function gradleArguments(
  workspace: Workspace,
  classes: string[] = [],
): Promise<{ args: string[]; env: Environment }> {
  const script = join(workspace.temp, "forge.init.gradle");
  await writeFile(script, INIT_SCRIPT);
  return {
    args: ["--no-daemon", "--continue", "--console=plain", "--build-cache", "--init-script", script].map(quote),
    env: {
      FORGE_GRADLE_LOG: logOf(workspace),
      FORGE_GRADLE_CACHE: join(workspace.cache, "gradle"),
      FORGE_GRADLE_CLASSES: classes.join(),
    },
  };
}

export async function gradleReport(workspace: Workspace, ran: ProcessResult): Promise<TestReport> {
  const lines = (await readFile(logOf(workspace), "utf8").catch(() => "")).split("\n").slice(0, -1);
  const entries = lines.map((line): Entry => JSON.parse(line));
  const top = await realpath(workspace.dir);
  const cases = entries.flatMap((entry): Case[] =>
    "open" in entry
      ? []
      : [
          {
            module: relative(top, entry.dir) || ".",
            classname: entry.classname ?? "",
            name: entry.name,
            status: STATUSES[entry.result],
            seconds: entry.ms / 1000,
            message: entry.trace || undefined,
          },
        ],
  );
  const crashed = CRASHED.test(ran.output);
  if (ran.exitCode !== 0 && !ran.timedOut && !crashed && (entries.length === 0 || NOT_BUILT.test(ran.output)))
    throw new StepFailed(ran.output);
  const open = entries.reduce((sum, entry) => sum + ("open" in entry ? entry.open : 0), 0);
  return { ...ran, tests: await collectResults(workspace.tree, cases), complete: open === 0 && !crashed };
}
