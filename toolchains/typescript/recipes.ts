import type { RecipeRules } from "forge-agent";
import { planBuilds } from "./build.js";
import { parseManifest } from "./packages.js";
import { RUNNERS } from "./shell-commands.js";

const MANAGERS = ["npm", "pnpm", "yarn", "bun"];

const rules: RecipeRules = {
  async readCommand(words, tree) {
    // A wrapper may stand first, as in `nyc npm test`.
    const start = words.findIndex((word, at) => MANAGERS.includes(word) && /^(run|test)$/.test(words[at + 1] ?? ""));
    const [program = "", ...args] = words.slice(Math.max(start, 0));
    const operands = args.filter((word) => !word.startsWith("-"));
    const isManager = MANAGERS.includes(program);
    // Yarn with no argument installs.
    if (isManager && ["ci", "install", "i", "add"].includes(operands[0] ?? "install")) return { kind: "install" };

    const scripts = parseManifest(await tree.read("package.json"))?.scripts ?? {};
    const callsScripts = isManager || ["npm-run-all", "run-s", "run-p"].includes(program);
    const named = callsScripts ? operands.filter((word) => Object.hasOwn(scripts, word)) : [];
    const runs = named.flatMap((name) => [`pre${name}`, name, `post${name}`].flatMap((key) => scripts[key] ?? []));
    if (isManager && operands.includes("test")) return { kind: "test", runs };
    if (runs.length > 0) return { runs };
    // A workspace's members have scripts of their own, which only the name tells apart.
    if (isManager && operands.some((word) => word.startsWith("test:"))) return { kind: "test", runsMore: true };

    const startsRunner =
      words.some((word) => RUNNERS.includes(word)) || (program === "node" && args.includes("--test"));
    if (!startsRunner) return undefined;
    // Measuring coverage runs no further test.
    const plain = words.filter((word) => !word.startsWith("--coverage"));
    const isTestScript = `${scripts.test}`.replace(/["']/g, "").includes(plain.join(" "));
    return { kind: "test", runsMore: !isTestScript };
  },
  guessesBuild: async (tree, commands) => (await planBuilds(tree, commands)).length > 0,
};

export default rules;
