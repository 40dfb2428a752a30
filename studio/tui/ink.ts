// Everything that imports Ink. Load it through `loadInk`.
export { readLine, showStreamingAnswer } from "./chat/prompts.js";
export { withScreen } from "./screen.js";
