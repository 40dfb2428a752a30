import { homedir } from "node:os";
import { join } from "node:path";
import type { Plugin, Toolchain } from "forge-agent";
import { reachBy, sourceSteps } from "forge-agent/kit";
import { withVariables } from "#kit";
import { commands, detect, roleOf } from "./layout.js";

/** Not the two homes themselves, which hold settings and init scripts. */
const GRADLE_CACHES = ["wrapper", "jdks"];

export const java: Toolchain = {
  name: "java",
  aliases: ["maven", "gradle"],
  variables: [
    "JAVA_HOME",
    "JAVA_TOOL_OPTIONS",
    "JDK_JAVA_OPTIONS",
    "MAVEN_HOME",
    "MAVEN_OPTS",
    "MAVEN_USER_HOME",
    "MVNW_REPOURL",
    "GRADLE_USER_HOME",
    "GRADLE_OPTS",
  ],
  caches: ({ HOME = homedir(), MAVEN_USER_HOME = join(HOME, ".m2"), GRADLE_USER_HOME = join(HOME, ".gradle") }) => [
    join(HOME, ".m2/repository"),
    join(MAVEN_USER_HOME, "wrapper"),
    ...GRADLE_CACHES.map((folder) => join(GRADLE_USER_HOME, folder)),
  ],
  packageSettings: async (sources) => (await import("./package-settings.js")).packageSettings(sources),
  detect,
  roleOf,
  commands,
  recipes: async () => (await import("./recipes.js")).default,
  tools: async (workspace) => (await import("./launcher.js")).tools(workspace),
  async setup(given) {
    const { env } = await (await import("./version.js")).selectJdk(given);
    const workspace = withVariables(given, env);
    await (await import("./run.js")).runOwnStep(workspace, "setup");
    return { ...env, ...(await (await import("./shell-commands.js")).buildToolVariable(workspace)) };
  },
  build: async (workspace) => (await import("./run.js")).runOwnStep(workspace, "build"),
  test: async (workspace, only) => (await import("./run.js")).test(workspace, only),
  shellCommands: async (project, tests) => (await import("./shell-commands.js")).shellCommands(project, tests),
  linters: async (project) => (await import("./linters.js")).linters(project),
  inspect: async (workspace, paths) => (await import("./inspect.js")).inspect(workspace, paths),
  ...sourceSteps(new URL("./dialect.js", import.meta.url).href),
  reach: reachBy(roleOf),
};

export default [
  {
    name: "java",
    apiVersion: 1,
    description: "Java, built with Maven or Gradle.",
    apply: (forge) => forge.addToolchain(java),
  },
] as Plugin[];
