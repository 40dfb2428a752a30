import type { StudioCommand } from "../cli/call.js";

export const TUI_COMMANDS: StudioCommand[] = [];
