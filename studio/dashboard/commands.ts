import type { StudioCommand } from "../cli/call.js";

export const DASHBOARD_COMMANDS: StudioCommand[] = [
  {
    name: "dashboard",
    description: "Serve the dashboard on this machine, until stopped",
    options: [{ flags: "--port <n>", description: "default: 8420; 0 picks a free one" }],
    load: () => import("./command.js"),
  },
];
