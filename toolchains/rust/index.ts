import type { Plugin, Toolchain } from "forge-agent";
import { foldersWith, outermost, reachBy, runBuild } from "forge-agent/kit";
import { inspect } from "./inspect.js";
import { linters } from "./linters.js";
import { caches, roleOf } from "./project.js";
import { runTests } from "./run-tests.js";
import { setup } from "./setup.js";
import { steps } from "./steps.js";
import { tools } from "./version.js";

export const rust: Toolchain = {
  name: "rust",
  aliases: ["cargo"],
  // Not RUSTFLAGS, RUST_TEST_* or CARGO_TARGET_*, which choose what runs and how.
  variables:
    "CARGO_HOME RUSTUP_HOME RUSTUP_TOOLCHAIN RUSTUP_AUTO_INSTALL CARGO_HTTP_* CARGO_NET_* CARGO_BUILD_JOBS CC CXX PKG_CONFIG_PATH".split(
      " ",
    ),
  caches,
  packageSettings: async (sources) => (await import("./package-settings.js")).packageSettings(sources),
  detect: async (tree) => outermost(foldersWith(tree, "Cargo.toml")),
  roleOf,
  recipes: async () => (await import("./recipes.js")).default,
  tools,
  setup,
  // Without a command of the config's, `cargo test` builds what it runs.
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
    name: "rust",
    apiVersion: 1,
    description: "Cargo packages and workspaces: cargo test with doctests, clippy, and cargo fmt.",
    apply: (forge) => forge.addToolchain(rust),
  },
] as Plugin[];
