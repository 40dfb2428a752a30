export * from "./diagnostics.js";
export * from "./junit.js";
export * from "./steps.js";
