import type { StudioCommand } from "../cli/call.js";

export const TUI_COMMANDS: StudioCommand[] = [
  {
    name: "watch",
    description: "Show the live screen of a run that is in progress",
    load: () => import("./watch.js"),
  },
  {
    name: "chat",
    description: "Ask about this folder, or describe what to build (same as `forge` alone)",
    load: () => import("./chat/command.js"),
  },
];
