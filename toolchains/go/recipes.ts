import type { RecipeRules } from "forge-agent";

const BENCHMARK_FLAG = /\s--?bench(?:mem\b|(?:time)?[= ](?:"[^"]*"|'[^']*'|[^\s;&|)]+))/g;

const rules: RecipeRules = {
  readCommand([program, verb, ...args]) {
    const runsMore = args.some((word) => /^--?tags\b/.test(word));
    // Fuzzing gives another result each time. Its seeds run with the usual tests.
    if (program === "go" && args.some((word) => /^--?fuzz(=|$)/.test(word))) return {};
    if ((program === "go" && verb === "test") || program === "gotestsum") return { kind: "test", runsMore };
    const installs = verb === "install" || (verb === "mod" && args[0] === "download");
    return program === "go" && installs ? { kind: "install" } : undefined;
  },
  // Benchmarks take minutes, and prove nothing.
  adapt: (command) => (/\bgo test\b/.test(command) ? command.replace(BENCHMARK_FLAG, "") : command),
};

export default rules;
