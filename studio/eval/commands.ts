import type { StudioCommand } from "../cli/call.js";

export const EVAL_COMMANDS: StudioCommand[] = [];
