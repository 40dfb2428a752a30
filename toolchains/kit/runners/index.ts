export * from "./junit.js";
export * from "./steps.js";
