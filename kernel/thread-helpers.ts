// The entry `#thread`: the kernel's helpers for code in a pool thread. Unlike `#kernel`, it loads no store and no schema.

export { messageOf } from "./errors.js";
export { gitEnvironment } from "./git/environment.js";
export { splitNul } from "./git/git.js";
export { NO_PROGRAMS } from "./git/programs.js";
export { decodeText, MAX_TEXT_BYTES } from "./git/tree.js";
