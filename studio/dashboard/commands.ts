import type { StudioCommand } from "../cli/call.js";

export const DASHBOARD_COMMANDS: StudioCommand[] = [];
