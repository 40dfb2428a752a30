export type * from "./dialect.js";
export * from "./queries.js";
export { redrawn } from "./redrawn.js";
export { type SourceSteps, sourceSteps } from "./steps.js";
export { lineAt, renameWords, replacing, spanOf, splice } from "./text.js";
