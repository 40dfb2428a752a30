import type { StudioCommand } from "../cli/call.js";

export const DASHBOARD_COMMANDS: StudioCommand[] = [
  {
    name: "dashboard",
    description: "Serve the dashboard on localhost",
    options: [{ flags: "--port <n>", description: "the port, or 0 for any free one; default: 8420 if it is free" }],
    load: () => import("./command.js"),
  },
];
