import { existsSync, realpathSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { UsageError } from "forge-agent";
import { messageOf } from "#kernel";
import { builtins } from "../../../plugins/builtins.js";
import { Packages, withoutPassword } from "../../plugin-manager/packages.js";
import { type Entry, isPath, PluginConfig, pluginSpec } from "../../plugin-manager/plugin-config.js";
import { type Call, textOption } from "../call.js";
import { consentOptions } from "../consent.js";

/** npm needs a `git+` prefix to treat such a URL as a repository. */
const GIT_URL = /^(https?|file):\/\/.*\.git(#|$)/;
const TARBALL = /\.(tgz|tar(\.gz)?)$/;

export async function run(call: Call): Promise<void> {
  const [spec = ""] = call.args;
  if (!/^[^-\s]/.test(spec)) throw new UsageError(`"${spec}" is not a plugin. Pass a package, a git URL or a path.`);
  const options = parsePluginOptions(call);
  const config = await PluginConfig.find(call.cwd, consentOptions(call));

  const register = async (use: string) => {
    const listed = config.lists.plugins.find((entry) => pluginSpec(entry) === use);
    if (listed && options !== undefined)
      throw new UsageError(`${config.file}: plugins: ${use} is listed already. Change its options there.`);
    const entry = listed ?? (options === undefined ? use : { use, options });
    const name = await smokeTest(entry, config, call);
    // Record the source in a comment: a fresh clone must reinstall it, and npm may have another package by that name.
    const origin = isPath(use) || spec === use ? undefined : `forge plugin add ${withoutPassword(spec)}`;
    if (!listed) await config.add(entry, origin);
    await config.allow(entry);
    const file = relative(call.cwd, config.file);
    call.print(
      { name, use, config: config.file, added: !listed },
      listed
        ? `${name} loads, and is in ${file} already.`
        : `Added ${name} to ${file}. Commit it, since \`forge verify\` loads plugins from the base commit.`,
    );
  };

  const path = resolve(call.cwd, spec);
  const isLocal = isPath(spec) || (/\/|\.([cm]?[jt]s|tgz)$/.test(spec) && existsSync(path));
  if (isLocal && !existsSync(path)) throw new UsageError(`${path} doesn't exist. Pass a plugin's file or folder.`);
  const packages = new Packages(config.home, config.root, call.signal);
  if (!isLocal) return packages.install(GIT_URL.test(spec) ? `git+${spec}` : spec, register);
  const real = realpathSync(path);
  const isOutside = relative(config.root, real).startsWith("../");
  if (TARBALL.test(real) || (isOutside && existsSync(join(real, "package.json"))))
    return packages.install(real, register);
  if (isOutside) return register(real);
  const fromHome = relative(config.home, real);
  return register(fromHome.startsWith("../") ? fromHome : `./${fromHome}`);
}

function parsePluginOptions(call: Call): unknown {
  const text = textOption(call, "options");
  try {
    return text === undefined ? undefined : JSON.parse(text);
  } catch (error) {
    throw new UsageError(`--options takes JSON, such as '{"limit": 3}': ${messageOf(error)}`);
  }
}

/** Loads and starts a plugin alone, and returns its name. The config's other plugins may not be installed yet. */
async function smokeTest(entry: Entry, config: PluginConfig, call: Call): Promise<string> {
  const use = pluginSpec(entry);
  const notAdded = (why: string) => new UsageError(`${why} Nothing was added to the config.`);
  const plugin = await config.load(use).catch((error: unknown) => {
    throw notAdded(messageOf(error).replace(/ (Fix it|Run `forge plugin add).*$/, ""));
  });
  const { name } = plugin;
  const others = await config.names();
  const duplicate = config.lists.plugins.find((other, index) => others[index] === name && pluginSpec(other) !== use);
  if (duplicate) throw notAdded(`${pluginSpec(duplicate)} is named ${name} too. Remove it first.`);
  if (builtins.some((other) => other.name === name) && !config.lists.disable.includes(name))
    throw notAdded(`A built-in plugin is named ${name} too. Rename this one, or list the other under \`disable\`.`);

  const given = (typeof entry === "string" ? undefined : entry.options) ?? {};
  const checked = (await plugin.options?.["~standard"].validate(given)) ?? { value: given };
  if (checked.issues) {
    const problems = checked.issues.map(({ path = [], message }) =>
      [...path.map((step) => String(typeof step === "object" ? step.key : step)), message].join(": "),
    );
    throw notAdded(`${name} has invalid options (${problems.join("; ")}). Set them with --options.`);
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
      throw notAdded(messageOf(error).replace(/ Fix it.*$/, ""));
    });
  const builtIn = new URL("../../../", import.meta.url).href;
  for (const check of session.checks.filter(({ module }) => !String(module).startsWith(builtIn)))
    await import(check.module).catch((error: unknown) => {
      throw notAdded(`The check ${check.name} of ${name} failed to load: ${messageOf(error)}.`);
    });
  return name;
}
