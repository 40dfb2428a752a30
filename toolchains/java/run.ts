import { rm } from "node:fs/promises";
import { join } from "node:path";
import { type Environment, type Selection, type TestReport, Unavailable, type Workspace } from "forge-agent";
import { readJUnit, runStep } from "forge-agent/kit";
import { missingProgram } from "#kit";
import { withCachedClasses } from "./class-cache.js";
import { gradleArguments, gradleReport } from "./gradle.js";
import { callIn, findProgram, variablesFor } from "./launcher.js";
import { mavenArguments, mavenReport, WITHOUT_CHECKS, watchSurefire } from "./maven.js";
import { contactRepositories } from "./package-settings.js";
import { reportFiles } from "./reports.js";
import { collectResults, selectClasses } from "./results.js";

/** Maven and Gradle fetch and compile on their way to the tests, so only the config's own steps need a run of their own. */
export async function runOwnStep(workspace: Workspace, step: "setup" | "build"): Promise<undefined> {
  if (step === "setup" && workspace.env.FORGE_LEARNING_HOSTS) await contactRepositories(workspace);
  const command = workspace.commands[step];
  if (command) await runStep(workspace, command, { env: variablesFor(workspace) });
}

export async function test(workspace: Workspace, only?: Selection): Promise<TestReport> {
  const command = workspace.commands.test;
  if (!command) throw new Unavailable("There is no pom.xml or Gradle build here. Set project.commands.test.");
  // Set-up or the build may have run tests too.
  for (const path of await reportFiles(workspace)) await rm(join(workspace.dir, path));
  const call = callIn(command);
  const variables = variablesFor(workspace);
  if (only || workspace.isMarked) variables.MAVEN_OPTS += ` ${WITHOUT_CHECKS}`;
  const run = async (args: string[], more: { env?: Environment; onOutput?: typeof surefire.onOutput }) => {
    const line = call ? [await findProgram(workspace, call), call.args, ...args].join(" ") : command;
    const ran = await workspace.run(line, { ...more, env: { ...variables, ...more.env } });
    if (ran.exitCode === 127 && !workspace.tree.has(command.replace(/^\.\/|\s.*/g, "")))
      throw missingProgram(command, ran.output);
    return ran;
  };
  const surefire = watchSurefire();
  const classes = call && (await selectClasses(workspace.tree, only));
  if (call?.tool === "gradle") {
    const { args, env } = await gradleArguments(workspace, classes);
    return gradleReport(workspace, await run(args, { env }));
  }
  if (call)
    return withCachedClasses(workspace, async () =>
      mavenReport(workspace, await run(mavenArguments(workspace, call.args, classes), surefire), surefire.seen),
    );
  const ran = await run([], surefire);
  const own = await readJUnit(workspace.reports);
  if (!own) {
    const report = await mavenReport(workspace, ran, surefire.seen);
    return { ...report, complete: report.complete && report.tests.length > 0 };
  }
  const cases = own.map((one) => ({ ...one, classname: one.classname || one.suite, module: "." }));
  const exitCode = ran.exitCode === 0 && surefire.seen.failures ? 1 : ran.exitCode;
  return { ...ran, exitCode, tests: await collectResults(workspace.tree, cases), complete: true };
}
