import { homedir } from "node:os";
import { join } from "node:path";
import type { Plugin, Toolchain } from "forge-agent";
import { reachBy, sourceSteps } from "forge-agent/kit";
import { detect } from "./detect.js";
import { roleOf } from "./roles.js";
import { readCommands } from "./scripts.js";

const CACHES = [
  ".npm/_cacache",
  ".npm/_logs",
  ".cache/yarn",
  ".cache/pnpm",
  ".cache/forge-pnpm",
  ".cache/node",
  ".cache/node-gyp",
  ".yarn/berry",
  ".bun/install/cache",
];

export const typescript: Toolchain = {
  name: "typescript",
  aliases: ["javascript"],
  variables: [
    "npm_config_registry",
    "npm_config_cache",
    "npm_config_offline",
    "NPM_CONFIG_REGISTRY",
    "COREPACK_*",
    "VOLTA_HOME",
    "NVM_DIR",
    "NVM_NODEJS_ORG_MIRROR",
    "FNM_NODE_DIST_MIRROR",
    "MISE_NODE_MIRROR_URL",
  ],
  manifests: ["package.json"],
  keep: ["node_modules"],
  caches: (env) => [
    ...CACHES.map((path) => join(env.HOME ?? homedir(), path)),
    ...(env.npm_config_cache ? [env.npm_config_cache] : []),
  ],
  packageSettings: async (sources) => (await import("./package-settings.js")).packageSettings(sources),
  detect,
  roleOf,
  commands: readCommands,
  recipes: async () => (await import("./recipes.js")).default,
  tools: async (workspace) => (await import("./version.js")).tools(workspace),
  setup: async (workspace) => (await import("./setup.js")).setup(workspace),
  build: async (workspace) => (await import("./build.js")).build(workspace),
  test: async (workspace, only) => (await import("./run.js")).runTests(workspace, only),
  shellCommands: async (project, tests) => (await import("./shell-commands.js")).shellCommands(project, tests),
  linters: async (project) => (await import("./linters.js")).linters(project),
  inspect: async (workspace, paths) => (await import("./inspect.js")).inspect(workspace, paths),
  ...sourceSteps(new URL("./source/dialect.js", import.meta.url).href),
  reach: reachBy(roleOf),
};

export default [
  {
    name: "typescript",
    apiVersion: 1,
    description:
      "TypeScript and JavaScript: node:test, Vitest, Jest, Mocha, AVA, Jasmine and tap; npm, pnpm, Yarn and Bun.",
    apply: (forge) => forge.addToolchain(typescript),
  },
] as Plugin[];
