import { option, type StudioCommand } from "./call.js";

export const PLUGIN_COMMANDS: StudioCommand[] = [
  {
    name: "plugin add",
    description: "Install a plugin from npm, a git URL or a path, and list it in the config",
    arguments: ["<spec>"],
    options: [option("--options <json>", "the plugin's options")],
    load: () => import("./commands/plugin-add.js"),
  },
  {
    name: "plugin remove",
    description: "Take a plugin out of the config, and uninstall it",
    arguments: ["<name>"],
    load: () => import("./commands/plugin-remove.js"),
  },
  {
    name: "plugin list",
    description: "List the plugins, built-in and the project's own",
    load: () => import("./commands/plugin-list.js"),
  },
  {
    name: "plugin new",
    description: "Make a folder with a working plugin and its test",
    arguments: ["<name>"],
    load: () => import("./commands/plugin-new.js"),
  },
];
