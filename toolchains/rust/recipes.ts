import type { RecipeRules } from "forge-agent";

const WIDENS = /^(-F|--(all-features|features|all-targets|include-ignored|ignored))\b/;

const rules: RecipeRules = {
  readCommand([program, ...args]) {
    if (program !== "cargo") return undefined;
    const verb = args.find((word) => !/^[-+]/.test(word));
    if (verb === "install" || verb === "fetch") return { kind: "install" };
    const runsTests = (verb === "test" || (verb === "nextest" && args.includes("run"))) && !args.includes("--no-run");
    return runsTests ? { kind: "test", runsMore: args.some((word) => WIDENS.test(word)) } : undefined;
  },
};

export default rules;
