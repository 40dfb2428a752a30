// All that needs Ink. Reach it through `loadInk`.
export { readLine, whileAnswering } from "./chat/prompts.js";
export { withScreen } from "./screen.js";
