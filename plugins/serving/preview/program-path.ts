import { fileURLToPath } from "node:url";

/** One of the small programs that Forge runs inside the sandbox. */
export const programPath = (name: string): string => fileURLToPath(new URL(`./programs/${name}.js`, import.meta.url));
