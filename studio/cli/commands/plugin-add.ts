import { existsSync, realpathSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { messageOf, UsageError } from "forge-agent";
import { builtins } from "../../../plugins/builtins.js";
import { Packages, withoutPassword } from "../../ecosystem/packages.js";
import { type Entry, isPath, PluginConfig, specOf } from "../../ecosystem/plugin-config.js";
import { type Call, textOption } from "../call.js";
import { consentOptions } from "../consent.js";

const TARBALL = /\.(tgz|tar(\.gz)?)$/;

export async function run(call: Call): Promise<void> {
  const [spec = ""] = call.args;
  if (!/^[^-\s]/.test(spec)) throw new UsageError(`"${spec}" names no plugin. Give a package, a git URL or a path.`);
  const options = optionsOf(call);
  const config = await PluginConfig.find(call.cwd, consentOptions(call));

  const enlist = async (use: string) => {
    const listed = config.lists.plugins.find((entry) => specOf(entry) === use);
    if (listed && options !== undefined)
      throw new UsageError(`${config.file}: plugins: ${use} is listed already. Change its options there.`);
    const entry = listed ?? (options === undefined ? use : { use, options });
    const name = await tryOut(entry, config, call);
    // A fresh clone has the config and not the package, and its name alone may be somebody else's on npm.
    const origin = isPath(use) || spec === use ? undefined : `forge plugin add ${withoutPassword(spec)}`;
    if (!listed) await config.add(entry, origin);
    await config.allow(entry);
    const file = relative(call.cwd, config.file);
    call.print(
      { name, use, config: config.file, added: !listed },
      listed
        ? `${name} loads, and is in ${file} already.`
        : `Added ${name} to ${file}. Commit that: \`forge verify\` takes its plugins from the base.`,
    );
  };

  const path = resolve(call.cwd, spec);
  const isLocal = isPath(spec) || (/\/|\.([cm]?[jt]s|tgz)$/.test(spec) && existsSync(path));
  if (isLocal && !existsSync(path)) throw new UsageError(`${path} doesn't exist. Name a plugin's file or folder.`);
  const packages = new Packages(config.home, config.root, call.signal);
  if (!isLocal) return packages.install(spec.replace(/^(?=(https?|file):\/\/.*\.git(#|$))/, "git+"), enlist);
  const real = realpathSync(path);
  const isOutside = relative(config.root, real).startsWith("../");
  if (TARBALL.test(real) || (isOutside && existsSync(join(real, "package.json"))))
    return packages.install(real, enlist);
  return enlist(isOutside ? real : relative(config.home, real).replace(/^(?!\.\.\/)/, "./"));
}

function optionsOf(call: Call): unknown {
  const text = textOption(call, "options");
  try {
    return text === undefined ? undefined : JSON.parse(text);
  } catch (error) {
    throw new UsageError(`--options takes JSON, such as '{"limit": 3}': ${messageOf(error)}`);
  }
}

/** Loads and starts a plugin as a run would, and gives its name. The config's other plugins may not be installed yet. */
async function tryOut(entry: Entry, config: PluginConfig, call: Call): Promise<string> {
  const use = specOf(entry);
  const refusal = (why: string) => new UsageError(`${why} Nothing was added to the config.`);
  const plugin = await config.load(use).catch((error: unknown) => {
    throw refusal(messageOf(error).replace(/ (Fix it|Run `forge plugin add).*$/, ""));
  });
  const { name } = plugin;
  const others = await config.names();
  const twin = config.lists.plugins.find((other, index) => others[index] === name && specOf(other) !== use);
  if (twin) throw refusal(`${specOf(twin)} is named ${name} too. Remove it first.`);
  if (builtins.some((other) => other.name === name) && !config.lists.disable.includes(name))
    throw refusal(`A built-in plugin is named ${name} too. Rename this one, or list the other under \`disable\`.`);

  const given = (typeof entry === "string" ? undefined : entry.options) ?? {};
  const checked = (await plugin.options?.["~standard"].validate(given)) ?? { value: given };
  if (checked.issues) {
    const faults = checked.issues.map(({ path = [], message }) =>
      [...path.map((step) => String(typeof step === "object" ? step.key : step)), message].join(": "),
    );
    throw refusal(`${name} refuses its options (${faults.join("; ")}). Give them with --options.`);
  }
  const started = {
    ...plugin,
    options: undefined,
    // One of the others may provide what it needs.
    needs: others.length > 0 ? [] : plugin.needs,
    apply: (forge) => plugin.apply(forge, checked.value),
  } satisfies typeof plugin;
  const session = await call
    .open({ builtins: [...builtins.filter((other) => other.name !== name), started], configRoot: null })
    .catch((error: unknown) => {
      throw refusal(messageOf(error).replace(/ Fix it.*$/, ""));
    });
  const builtIn = new URL("../../../", import.meta.url).href;
  for (const check of session.checks.filter(({ module }) => !String(module).startsWith(builtIn)))
    await import(check.module).catch((error: unknown) => {
      throw refusal(`The check ${check.name} of ${name} failed to load: ${messageOf(error)}.`);
    });
  return name;
}
