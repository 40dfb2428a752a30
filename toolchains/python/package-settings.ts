import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import type { Environment, PackageSettings, SettingsSources, Tree } from "forge-agent";
import { credentialsInUrls, withoutSecrets } from "forge-agent/kit";
import {
  basicAuth,
  expandVariables,
  fromUsersVariables,
  holdsSecrets,
  listAt,
  parseTomlOrEmpty,
  placeholdersFor,
  printToml,
  readTextOrEmpty,
  stringsAt,
  type Table,
  tableAt,
  urlsIn,
  variablesIn,
} from "#kit";
import type { RegistryCredential } from "#shared";
import { readSection, sectionsOf } from "./ini.js";
import { VENV_NAMES } from "./interpreter.js";

const INDEX_SETTING = /^((pip|uv)_)?((extra[-_]|default[-_])?index([-_]url)?|find[-_]links)$/i;
const INDEX_OPTION = /^\s*(?:-i|-f|--(?:extra-)?index-url|--find-links)[\s=]+(\S+)/gm;
const LEFT_OUT = /^(cache[-_]dir|proxy|client[-_]cert|keyring[-_]provider|authenticate)$/;
const PROBE =
  "unset PIP_FIND_LINKS; python3 -m pip download --no-deps --retries 0 --no-cache-dir six || UV_HTTP_RETRIES=0 uv pip install --no-cache --target six six";

type PipConfig = Record<string, Record<string, string[]>>;

/** Of two values for one key, the later file's stands. */
function readPipConfig(files: (string | undefined)[]): PipConfig {
  const config: PipConfig = {};
  for (const text of files.map(readTextOrEmpty))
    for (const [name] of sectionsOf(text)) if (name) config[name] = { ...config[name], ...readSection(text, name) };
  return config;
}

const printPipConfig = (config: PipConfig): string =>
  Object.entries(withoutSecrets(config, LEFT_OUT))
    .flatMap(([name, keys]) => [
      `[${name}]`,
      ...Object.entries(keys).map(([key, lines]) => `${key} = ${lines.join("\n  ")}`),
    ])
    .join("\n");

const indexesIn = (settings: object): string[] =>
  Object.entries(settings).flatMap(([key, value]) =>
    INDEX_SETTING.test(key) ? urlsIn(JSON.stringify(value).replaceAll("\\n", " ")) : [],
  );

/** An index keeps its files beside its pages. */
const withFiles = (url: string) => url.replace(/\+?simple\/?$/, "");

/** uv finds the login of an index in variables that bear its name. */
function namedLogins(settings: Table, env: Environment): RegistryCredential[] {
  return listAt(settings, "index").flatMap((index) => {
    const [name, url] = ["name", "url"].map((field) => stringsAt(index, field)[0]);
    const prefix = `UV_INDEX_${name?.toUpperCase().replace(/\W/g, "_")}`;
    const [user = "", password] = [env[`${prefix}_USERNAME`], env[`${prefix}_PASSWORD`]];
    return url && password ? { url, headers: basicAuth(user, password), variables: [`${prefix}_PASSWORD`] } : [];
  });
}

async function readProject(tree: Tree, env: Environment) {
  const [pyproject = {}, uvToml = {}] = (await tree.readAll(["pyproject.toml", "uv.toml"])).map(parseTomlOrEmpty);
  const uv = [tableAt(pyproject, "tool", "uv"), uvToml];
  const lists = await tree.readAll(
    tree.paths.filter((path) => /requirements.*\.(txt|in)$/.test(posix.basename(path)) || /^requirements\//.test(path)),
  );
  const options = [...lists.join("\n").matchAll(INDEX_OPTION)].map(([, url = ""]) => url);
  const sources = ["poetry", "pdm"].flatMap((tool) => listAt(pyproject, "tool", tool, "source"));
  const inLists = options.flatMap((url) =>
    credentialsInUrls([expandVariables(url, env)]).map((one) => ({ ...one, variables: variablesIn(url) })),
  );
  return {
    urls: [
      ...options.map((url) => expandVariables(url, env)),
      ...uv.flatMap(indexesIn),
      ...sources.flatMap((source) => stringsAt(source, "url")),
    ],
    credentials: [...inLists, ...uv.flatMap((settings) => namedLogins(settings, env))],
    variables: options.flatMap(variablesIn),
  };
}

export async function packageSettings({ env, home, projects, checkout }: SettingsSources): Promise<PackageSettings> {
  const configHome = env.XDG_CONFIG_HOME ?? join(home, ".config");
  const venvs = [checkout, ...projects.map((project) => project.checkout)]
    .flatMap((folder) => VENV_NAMES.map((name) => join(folder, name)))
    .filter((folder) => ["pyvenv.cfg", "conda-meta"].some((mark) => existsSync(join(folder, mark))));
  const inPlace = ["/etc", "/etc/xdg/pip", ...venvs, env.VIRTUAL_ENV ?? []]
    .flat()
    .map((folder) => join(folder, "pip.conf"));
  const atHome = [join(home, ".pip"), join(configHome, "pip"), join(home, "Library/Application Support/pip")];
  const pip = readPipConfig([...atHome.map((folder) => join(folder, "pip.conf")), env.PIP_CONFIG_FILE]);
  const systemUvFile = "/etc/uv/uv.toml";
  const [systemUv = {}, uv = {}] = [systemUvFile, env.UV_CONFIG_FILE ?? join(configHome, "uv/uv.toml")].map((file) =>
    parseTomlOrEmpty(readTextOrEmpty(file)),
  );
  const namedInVariables = `${env.UV_INDEX ?? ""} ${env.UV_DEFAULT_INDEX ?? ""}`
    .split(/\s+/)
    .map((entry) => ({ name: entry.split("=", 1)[0], url: urlsIn(entry)[0] }));
  const sections = [...Object.values(readPipConfig(inPlace)), ...Object.values(pip)];
  const urls = [...sections, systemUv, uv, tableAt(uv, "pip"), env].flatMap(indexesIn);
  const named = [systemUv, uv, { index: namedInVariables }].flatMap((settings) => namedLogins(settings, env));
  const own = await Promise.all(projects.map(({ tree }) => readProject(tree, env)));
  const ownCredentials = fromUsersVariables(own.flatMap(({ credentials }) => credentials));

  const replaced = Object.fromEntries([
    ...inPlace.flatMap((file) =>
      holdsSecrets(readPipConfig([file])) ? [[file, printPipConfig(readPipConfig([file]))]] : [],
    ),
    ...(holdsSecrets(systemUv) ? [[systemUvFile, printToml(withoutSecrets(systemUv, LEFT_OUT))]] : []),
  ]);
  return {
    registries: urls.map(withFiles),
    projectRegistries: own.flatMap((project) => project.urls).map(withFiles),
    credentials: [...credentialsInUrls(urls), ...named, ...ownCredentials].map((one) => ({
      ...one,
      url: withFiles(one.url),
    })),
    replaced,
    readable: venvs,
    probe: PROBE,
    forSandbox: ({ certificates }) => ({
      files: {
        ".config/pip/pip.conf": printPipConfig(pip),
        ".config/uv/uv.toml": Object.keys(uv).length > 0 ? printToml(withoutSecrets(uv, LEFT_OUT)) : "",
      },
      env: {
        PIP_CONFIG_FILE: undefined,
        UV_CONFIG_FILE: undefined,
        PIP_PROXY: undefined,
        ...placeholdersFor(
          own.flatMap(({ variables }) => variables),
          ownCredentials,
          env,
        ),
        ...(certificates && { PIP_CERT: certificates }),
      },
    }),
  };
}
