import { join } from "node:path";
import type { Plugin, Toolchain } from "forge-agent";
import { reachBy, runBuild, sourceSteps } from "forge-agent/kit";
import { commands, detect, roleOf } from "./layout.js";

export const python: Toolchain = {
  name: "python",
  aliases: ["py"],
  variables: ["VIRTUAL_ENV", "CONDA_PREFIX", "PYENV_ROOT", "PYENV_VERSION", "PIP_*", "UV_*", "DJANGO_SETTINGS_MODULE"],
  manifests: ["pyproject.toml", "setup.py", "requirements.txt"],
  caches: (env) => [
    env.UV_CACHE_DIR ?? join(env.HOME ?? "", ".cache/uv"),
    env.PIP_CACHE_DIR ?? join(env.HOME ?? "", ".cache/pip"),
  ],
  packageSettings: async (sources) => (await import("./package-settings.js")).packageSettings(sources),
  detect,
  roleOf,
  commands,
  recipes: async () => (await import("./recipes.js")).default,
  tools: async (workspace) => (await import("./interpreter.js")).tools(workspace),
  setup: async (workspace) => (await import("./environment.js")).setup(workspace),
  build: runBuild,
  test: async (workspace, only) => (await import("./run.js")).test(workspace, only),
  shellCommands: async (project, tests) => (await import("./shell-commands.js")).shellCommands(project, tests),
  linters: async (project) => (await import("./linters.js")).linters(project),
  inspect: async (workspace, paths) => (await import("./inspect.js")).inspect(workspace, paths),
  ...sourceSteps(new URL("./dialect.js", import.meta.url).href),
  reach: reachBy(roleOf),
};

export default [
  {
    name: "python",
    apiVersion: 1,
    description: "Python: pytest, unittest and Django's runner, with ruff and mypy.",
    apply(forge) {
      forge.addToolchain(python);
      forge.addCheck({
        name: "python-artifacts",
        module: new URL("./artifacts.js", import.meta.url).href,
        perFile: true,
      });
    },
  },
] as Plugin[];
