import type { RecipeRules } from "forge-agent";

const rules: RecipeRules = {
  readCommand([program, ...args]) {
    if (program === "ctest") return { kind: "test" };
    return program === "cmake" && args.includes("--build") && args.includes("test") ? { kind: "test" } : undefined;
  },
};

export default rules;
