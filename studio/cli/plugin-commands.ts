import { option, type StudioCommand } from "./call.js";

export const PLUGIN_COMMANDS: StudioCommand[] = [
  {
    name: "plugin add",
    description: "Install a plugin from npm, a git URL or a path, and add it to the config",
    arguments: ["<spec>"],
    options: [option("--options <json>", "the plugin's options, as JSON")],
    load: () => import("./commands/plugin-add.js"),
  },
  {
    name: "plugin remove",
    description: "Remove a plugin from the config, and uninstall it",
    arguments: ["<name>"],
    load: () => import("./commands/plugin-remove.js"),
  },
  {
    name: "plugin list",
    description: "List the built-in plugins and the project's own",
    load: () => import("./commands/plugin-list.js"),
  },
  {
    name: "plugin new",
    description: "Create a folder with a working plugin and its test",
    arguments: ["<name>"],
    load: () => import("./commands/plugin-new.js"),
  },
];
