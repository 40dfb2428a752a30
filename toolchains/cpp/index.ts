import { homedir } from "node:os";
import { join } from "node:path";
import type { Plugin, Toolchain } from "forge-agent";
import { reachBy } from "forge-agent/kit";
import { detect, roleOf } from "./layout.js";
import { steps } from "./steps.js";

export const cpp: Toolchain = {
  name: "cpp",
  aliases: ["c++", "c", "cmake"],
  // Its linters come from Python's index.
  uses: ["python"],
  variables: [
    "CC",
    "CXX",
    "CFLAGS",
    "CXXFLAGS",
    "LDFLAGS",
    "CPATH",
    "LIBRARY_PATH",
    "LD_LIBRARY_PATH",
    "PKG_CONFIG_PATH",
    "SDKROOT",
    "DEVELOPER_DIR",
    "CMAKE_PREFIX_PATH",
    "CMAKE_TOOLCHAIN_FILE",
    "CMAKE_BUILD_PARALLEL_LEVEL",
    "VCPKG_ROOT",
    "CONAN_HOME",
    "CCACHE_DIR",
    "CPM_SOURCE_CACHE",
  ],
  caches: ({ HOME = homedir(), CCACHE_DIR, CONAN_HOME = join(HOME, ".conan2"), CPM_SOURCE_CACHE }) => [
    CCACHE_DIR ?? join(HOME, ".cache/ccache"),
    join(CONAN_HOME, "p"),
    ...(CPM_SOURCE_CACHE ? [CPM_SOURCE_CACHE] : []),
  ],
  packageSettings: async (sources) => (await import("./package-settings.js")).packageSettings(sources),
  detect,
  roleOf,
  recipes: async () => (await import("./recipes.js")).default,
  commands: async (tree) => (await import("./build.js")).commands(tree),
  tools: async (workspace) => (await import("./build.js")).tools(workspace),
  setup: async (workspace) => (await import("./build.js")).setup(workspace),
  build: async (workspace) => (await import("./build.js")).build(workspace),
  test: async (workspace, only) => (await import("./run.js")).test(workspace, only),
  shellCommands: async (project) => (await import("./shell-commands.js")).shellCommands(project),
  linters: async (project) => (await import("./linters.js")).linters(project),
  inspect: async (workspace, paths) => (await import("./inspect.js")).inspect(workspace, paths),
  ...steps,
  reach: reachBy(roleOf),
};

export default [
  {
    name: "cpp",
    apiVersion: 1,
    description: "C and C++, built with CMake and tested with ctest.",
    apply: (forge) => forge.addToolchain(cpp),
  },
] as Plugin[];
