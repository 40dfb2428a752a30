export * from "./files.js";
export * from "./formatters.js";
export * from "./pins.js";
export * from "./pre-commit.js";
