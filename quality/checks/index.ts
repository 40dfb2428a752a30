import { dirname, join, relative } from "node:path";
import type { Check, Forge, Plugin } from "forge-agent";
import { BACKLOG_FILE, CONFIG_FILES } from "#config";
import type { GateFiles } from "./gate-files.js";
import localEffects from "./local-effects/index.js";
import runner from "./runner/index.js";

/** A check of the proof. Its module has its name, and is loaded only in the pool's threads. */
const check = (name: string, description: string, more?: (forge: Forge) => Partial<Check>): Plugin => ({
  name,
  apiVersion: 1,
  description,
  required: true,
  apply: (forge) =>
    forge.addCheck({ name, module: new URL(`./${name}.js`, import.meta.url).href, perFile: true, ...more?.(forge) }),
});

function gateFilesOf({ config, home, stateFolder }: Forge): GateFiles {
  const paths = config.plugins.map((entry) => (typeof entry === "string" ? entry : entry.use));
  const plugins = paths
    .filter((path) => path.startsWith("."))
    .flatMap((path) => [home, join(home, "studio")].map((from) => relative(dirname(stateFolder), join(from, path))));
  return { config: CONFIG_FILES, backlog: BACKLOG_FILE, plugins };
}

export default [
  runner,
  check("implementation-guard", "Finds stubs, and working bodies that were emptied.", () => ({ scope: "epic" })),
  check("hard-coded-answers", "Finds branches and tables that are keyed only on the tests' own inputs."),
  check("test-awareness", "Finds product code that asks whether it is under test."),
  check("rigged-equality", "Finds equality that always holds."),
  check("vacuous-tests", "Finds new tests that can't fail."),
  check("shadowed-tests", "Finds a second test of the same name that hides the first."),
  check("blanket-suppressions", "Notes comments and attributes that silence a whole linter or type checker."),
  check("secrets", "Finds keys, tokens and passwords."),
  check("gate-files", "Finds changes to CI files and to Forge's own config.", (forge) => ({
    options: gateFilesOf(forge),
  })),
  localEffects,
  check("unreadable-files", "Finds source that no check can read, and very large files."),
  check("conflict-markers", "Finds merge conflicts that were left unresolved."),
];
