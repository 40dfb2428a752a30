import type { StudioCommand } from "../cli/call.js";

export const BENCH_COMMANDS: StudioCommand[] = [];
