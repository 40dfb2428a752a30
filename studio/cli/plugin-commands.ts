import type { StudioCommand } from "./call.js";

export const PLUGIN_COMMANDS: StudioCommand[] = [];
