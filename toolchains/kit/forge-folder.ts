import { createRequire } from "node:module";
import { dirname } from "node:path";

/** The folder in which Forge itself is installed. */
export const FORGE_FOLDER = dirname(createRequire(import.meta.url).resolve("forge-agent/package.json"));
