import { relative, resolve } from "node:path";
import { UsageError } from "forge-agent";
import { suggest } from "#config";
import { builtins } from "../../../plugins/builtins.js";
import { Packages } from "../../plugin-manager/packages.js";
import { isPath, PluginConfig, pluginSpec } from "../../plugin-manager/plugin-config.js";
import type { Call } from "../call.js";
import { consentOptions } from "../consent.js";

export async function run(call: Call): Promise<void> {
  const [wanted = ""] = call.args;
  const config = await PluginConfig.find(call.cwd, consentOptions(call));
  const specs = config.lists.plugins.map(pluginSpec);
  const matches = (spec: string) =>
    spec === wanted || (isPath(spec) && resolve(config.home, spec) === resolve(call.cwd, wanted));
  // Loading runs the plugins' code, so it is done only where their names matter.
  const names = specs.some(matches) && config.lists.disable.length === 0 ? [] : await config.names();
  const index = specs.some(matches) ? specs.findIndex(matches) : names.indexOf(wanted);
  const spec = specs[index];
  const isBuiltIn = (name?: string) => builtins.some((plugin) => plugin.name === name);
  if (spec === undefined) {
    const advice = isBuiltIn(wanted)
      ? "It is built in: list it under `disable`."
      : specs.length > 0
        ? suggest(wanted, specs)
        : "It lists none.";
    throw new UsageError(`${config.file}: plugins: there is no ${wanted}. ${advice}`);
  }

  await config.remove("plugins", index);
  // `disable` refuses a name that no plugin has.
  const disabled = config.lists.disable.indexOf(names[index] ?? "");
  if (disabled >= 0 && !isBuiltIn(names[index])) await config.remove("disable", disabled);
  const packages = new Packages(config.home, config.root, call.signal);
  const uninstalled = Object.hasOwn(packages.dependencies, spec);
  if (uninstalled) await packages.uninstall(spec);
  call.print(
    { use: spec, config: config.file, uninstalled },
    `Removed ${spec} from ${relative(call.cwd, config.file)}${uninstalled ? ", and uninstalled it" : ""}.`,
  );
}
