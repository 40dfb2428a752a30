import { posix } from "node:path";
import { type Environment, Unavailable, type Workspace } from "forge-agent";
import { describeUnmet, withVariables } from "#kit";
import type { BuildTool } from "./layout.js";
import { selectJdk } from "./version.js";

const PROGRAMS: Record<string, BuildTool> = { mvn: "mvn", mvnw: "mvn", gradle: "gradle", gradlew: "gradle" };
const WRAPPER_SETTINGS = {
  mvn: ".mvn/wrapper/maven-wrapper.properties",
  gradle: "gradle/wrapper/gradle-wrapper.properties",
};

/** One call of Maven or Gradle and nothing else, so that more arguments can follow it. */
export interface Call {
  tool: BuildTool;
  program: string;
  /** Shell text. */
  args: string;
}

export function callIn(command: string): Call | undefined {
  const [, program = "", args = ""] = command.trim().match(/^([\w./-]+)((?: [^;&|<>#`\n]*)?)$/) ?? [];
  const tool = Object.hasOwn(PROGRAMS, posix.basename(program)) && PROGRAMS[posix.basename(program)];
  return tool ? { tool, program, args: args.trim() } : undefined;
}

/** Variables that reach the tool from behind any script. */
export const variablesFor = ({ env }: Workspace): Environment => ({
  // Failing tests must not keep later modules from being tested, and no cache may replay results.
  MAVEN_OPTS: `${env.MAVEN_OPTS ?? ""} -Dmaven.test.failure.ignore=true -Dmaven.build.cache.enabled=false -Ddevelocity.cache.local.enabled=false -Ddevelocity.cache.remote.enabled=false`,
  GRADLE_OPTS: `${env.GRADLE_OPTS ?? ""} -Dorg.gradle.daemon=false -Dorg.gradle.caching=false -Dorg.gradle.configuration-cache=false`,
});

const VERSION = /(Apache Maven|^Gradle) \d[\w.-]*/m;
const working = new Map<string, Promise<boolean>>();

/** The program to start. If the wrapper can't fetch its distribution, as on a closed network, this is the tool on PATH. */
export async function findProgram(workspace: Workspace, { tool, program }: Call): Promise<string> {
  const wrapper = posix.basename(program);
  if (program !== `./${tool}w`) return program;
  // Each sandbox has a home of its own to fetch it into.
  const key = [...[wrapper, WRAPPER_SETTINGS[tool]].map(workspace.tree.blobId), workspace.env.HOME].join();
  // Through the shell, since a checkout made on Windows loses the wrapper's mode.
  const shell = `${(await workspace.tree.read(wrapper))?.split("\n", 1)[0]?.includes("bash") ? "bash" : "sh"} ${program}`;
  const starts =
    working.get(key) ??
    workspace
      .run(`${shell} --version`, { env: variablesFor(workspace), sandbox: { network: "allowlist" } })
      .then(({ output }) => VERSION.test(output));
  working.set(key, starts);
  starts.catch(() => working.delete(key));
  return (await starts) ? shell : tool;
}

/** If the tool on PATH stands in for a wrapper, it may be another version. */
async function compareWithWrapper({ tree }: Workspace, tool: BuildTool, inUse: string) {
  const source = WRAPPER_SETTINGS[tool];
  const range = (await tree.read(source))?.match(/^distributionUrl.*-(\d+(?:\.\d+)+)-(?:bin|all)\./m)?.[1];
  return range && !`${inUse}.`.includes(` ${range}.`) ? describeUnmet(tool, { range, source }) : undefined;
}

export async function tools(given: Workspace): Promise<Record<string, string>> {
  const { env, unmet } = await selectJdk(given, { refresh: true });
  const workspace = withVariables(given, env);
  const bin = workspace.env.JAVA_HOME ? `${workspace.env.JAVA_HOME}/bin/` : "";
  const javac = await workspace.run([`${bin}javac`, "-version"], { seconds: 60 });
  const version = javac.output.match(/^javac .*/m)?.[0];
  if (!version) throw new Unavailable(`${bin}javac is missing, or doesn't start. Install a JDK, or set JAVA_HOME.`);
  const call = callIn(workspace.commands.test ?? "");
  if (!call) return { javac: version, ...unmet };
  const program = await findProgram(workspace, call);
  const ran = await workspace.run(`${program} --version`, { env: variablesFor(workspace), seconds: 120 });
  const named = ran.output.match(VERSION)?.[0];
  if (!named)
    throw new Unavailable(
      `${call.program} doesn't start${program === call.program ? "" : `, and neither does ${program}`}. Install ${call.tool}, or set project.commands.test.`,
    );
  return { javac: version, [call.tool]: named, ...(unmet ?? (await compareWithWrapper(workspace, call.tool, named))) };
}
