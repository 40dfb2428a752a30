// The types of `forge-agent`: the kernel's, with every built-in service declared, so that `forge.use` needs no other import.

export * from "../../kernel/index.js";
export type * from "./services.js";
