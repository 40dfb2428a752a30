import type { RecipeRules } from "forge-agent";

const rules: RecipeRules = {
  readCommand([program, verb, ...args]) {
    const runsMore = args.some((word) => /^--?tags\b/.test(word));
    if ((program === "go" && verb === "test") || program === "gotestsum") return { kind: "test", runsMore };
    const installs = verb === "install" || (verb === "mod" && args[0] === "download");
    return program === "go" && installs ? { kind: "install" } : undefined;
  },
};

export default rules;
