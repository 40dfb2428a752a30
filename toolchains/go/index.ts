import { join } from "node:path";
import { type Plugin, StepFailed, type Toolchain } from "forge-agent";
import { foldersWith, outermost, reachBy, requireTool, runBuild, runStep } from "forge-agent/kit";
import { withVariables } from "#kit";
import { inspect } from "./inspect.js";
import { linters } from "./linters.js";
import { caches, readModules, roleOf } from "./project.js";
import { requireNewEnough, runTests } from "./run-tests.js";
import { steps } from "./steps.js";
import { GO, selectGo } from "./version.js";

export const go: Toolchain = {
  name: "go",
  aliases: ["golang"],
  // Not GOFLAGS or GOWORK, which choose what runs.
  variables:
    "GOROOT GOPATH GOCACHE GOMODCACHE GOENV GOPROXY GONOPROXY GOPRIVATE GOSUMDB GONOSUMDB GOINSECURE GOTOOLCHAIN CGO_* CC CXX PKG_CONFIG_PATH".split(
      " ",
    ),
  caches,
  packageSettings: async (sources) => (await import("./package-settings.js")).packageSettings(sources),
  detect: async (tree) => outermost(foldersWith(tree, "go.mod", "go.work")),
  roleOf,
  recipes: async () => (await import("./recipes.js")).default,
  async tools(workspace) {
    const { env, unmet } = await selectGo(workspace, { refresh: true });
    return { go: await requireTool(withVariables(workspace, env), GO.command), ...unmet };
  },
  async setup(workspace) {
    // An empty GOFLAGS would give way to the one that `go env -w` stored.
    const env = { ...(await selectGo(workspace)).env, GOFLAGS: workspace.env.GOFLAGS || "-buildvcs=false" };
    if (workspace.commands.setup) await runStep(workspace, workspace.commands.setup, { env });
    else
      for (const module of await readModules(workspace.tree))
        if (module.downloads) {
          const options = { cwd: join(workspace.dir, module.folder), env: { ...env, ...module.env } };
          await (await import("./package-settings.js")).copyUsersModules(workspace, options);
          await runStep(workspace, ["go", "mod", "download"], options).catch((error: Error) => {
            // Its test run reports this, and the other modules still get theirs.
            if (module.isNested && error instanceof StepFailed) return;
            requireNewEnough(error.message);
            throw error;
          });
        }
    return env;
  },
  // Without a command of the config's, `go test` builds every package itself.
  build: runBuild,
  test: runTests,
  shellCommands: async (project, tests) => (await import("./shell-commands.js")).shellCommands(project, tests),
  linters,
  inspect,
  ...steps,
  reach: reachBy(roleOf),
};

export default [
  {
    name: "go",
    apiVersion: 1,
    description: "Go modules and workspaces: go test, golangci-lint or go vet, and gofmt.",
    apply: (forge) => forge.addToolchain(go),
  },
] as Plugin[];
