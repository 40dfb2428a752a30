import type { StudioCommand } from "../cli/call.js";

export const TUI_COMMANDS: StudioCommand[] = [
  {
    name: "watch",
    description: "Follow and steer the running engine, on a live screen",
    load: () => import("./watch.js"),
  },
  {
    name: "chat",
    description: "Ask about this folder, or say what to build (also: bare `forge`)",
    load: () => import("./chat/command.js"),
  },
];
