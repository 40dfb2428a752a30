export * from "./diagnostics.js";
export * from "./junit.js";
export * from "./overrides.js";
export * from "./records.js";
export * from "./steps.js";
export * from "./xml.js";
