import { dirname, join } from "node:path";
import type { Environment, PackageSettings, SettingsSources } from "forge-agent";
import { withoutSecrets } from "forge-agent/kit";
import { parse as parseYaml } from "yaml";
import {
  expandVariables,
  fromUsersVariables,
  holdsSecrets,
  PLACEHOLDER,
  parseTomlOrEmpty,
  placeholdersFor,
  printToml,
  readTextOrEmpty,
  type Table,
  tableAt,
  variablesIn,
} from "#kit";
import { fromBunfig, fromNpmrc, fromYarnrc, joined, parseNpmrc, type Registries } from "./registry-files.js";

const FILES = [".npmrc", ".yarnrc", ".yarnrc.yml", "bunfig.toml"] as const;
/** Logins, the user's own folders and programs, and the proxy, which Forge goes through for the sandbox. */
const LEFT_OUT =
  /^\/\/|^(username|email|cert|certfile|keyfile|cache|prefix|tmp|yarnPath|plugins)$|config$|proxy$|(-dir|folder)$|^(global)?dir$/i;

const hostOf = (url: string) => withoutSecrets(url).split("/")[2];

function yamlOrEmpty(text: string): Table {
  try {
    return tableAt(parseYaml(text));
  } catch {
    return {};
  }
}

/** `texts` are in the order of FILES. */
function registriesIn([npmrc = "", yarnrc = "", berry = "", bunfig = ""]: string[], env: Environment): Registries {
  return joined([
    fromNpmrc(parseNpmrc(`${yarnrc}\n${npmrc}`), env),
    fromYarnrc(yamlOrEmpty(berry), env),
    fromBunfig(parseTomlOrEmpty(bunfig), env),
  ]);
}

/** A variable may hold anything, so only one that gives a URL is filled in. */
function printNpmrc(text: string, env: Environment, separator = "="): string {
  const expanded = Object.entries(parseNpmrc(text)).flatMap(([key, value]) => {
    const filled = expandVariables(value, env);
    return filled === value || /^https?:/.test(filled) ? [[key, filled]] : [];
  });
  const kept = Object.entries(withoutSecrets(Object.fromEntries(expanded), LEFT_OUT));
  const quoted = (word: unknown) => (separator === "=" ? word : JSON.stringify(word));
  return kept.map(([key, value]) => `${quoted(key)}${separator}${quoted(value)}\n`).join("");
}

/** Yarn refuses to start a request that needs a login which it lacks. */
function printYarnrc(text: string): string {
  const marked = JSON.stringify(yamlOrEmpty(text)).replace(/"npmAuth(Token|Ident)":"(\\.|[^"\\])*"/g, '"FORGE":""');
  const kept = JSON.stringify(withoutSecrets(JSON.parse(marked), LEFT_OUT));
  return text && kept.replaceAll('"FORGE":""', `"npmAuthToken":"${PLACEHOLDER}"`);
}

export async function packageSettings({ env, home, projects }: SettingsSources): Promise<PackageSettings> {
  const fromVariables = Object.entries(env).flatMap(([name, value]) => {
    const key = name.match(/^npm_config_(registry|_auth(token)?|@.*|\/\/.*)$/i)?.[1];
    return key ? `${/^[@/]/.test(key) ? key : key.toLowerCase().replace("token", "Token")}=${value}` : [];
  });
  const globalFiles = [join(dirname(process.execPath), "../etc/npmrc"), "/etc/npmrc", "/usr/etc/npmrc"];
  const userFile = env.npm_config_userconfig ?? env.NPM_CONFIG_USERCONFIG ?? join(home, ".npmrc");
  const pnpmFolders = [
    join(env.XDG_CONFIG_HOME ?? join(home, ".config"), "pnpm"),
    join(home, "Library/Preferences/pnpm"),
  ];
  const pnpmFiles = pnpmFolders.flatMap((folder) => [join(folder, "rc"), join(folder, "auth.ini")]);
  const untracked = await Promise.all(projects.map((project) => Promise.all(FILES.map(project.readUntracked))));
  const npmrc = [
    ...[...pnpmFiles, userFile].map(readTextOrEmpty),
    ...untracked.map(([text]) => text),
    ...fromVariables,
  ].join("\n");
  const [yarnrc = "", berry = "", bunfig = ""] = [".yarnrc", ".yarnrc.yml", ".bunfig.toml"].map((name) =>
    readTextOrEmpty(join(home, name)),
  );
  const corepack = [`registry=${env.COREPACK_NPM_REGISTRY ?? ""}`, `_authToken=${env.COREPACK_NPM_TOKEN ?? ""}`];
  const users = joined([
    registriesIn([[...globalFiles.map(readTextOrEmpty), npmrc].join("\n"), yarnrc, berry, bunfig], env),
    ...untracked.map(([, ...others]) => registriesIn(["", ...others], env)),
    registriesIn([corepack.join("\n")], env),
  ]);

  const texts = await Promise.all(
    projects.map(async ({ tree }) => (await tree.readAll(FILES)).map((text) => text ?? "")),
  );
  const own = joined(texts.map((files) => registriesIn(files, env)));
  const inProject = texts.flat().flatMap((text) => variablesIn(text.replace(/\$(\w+)/g, "$${$1}")));
  const ownCredentials = fromUsersVariables(own.credentials);
  // A login names no scheme. It is sent in the clear only to a registry that is named with http.
  const plainHosts = [...users.urls, ...own.urls].filter((url) => url.startsWith("http:")).map(hostOf);
  const hasRightScheme = ({ url }: { url: string }) => url.startsWith("http:") === plainHosts.includes(hostOf(url));
  const withSecrets = globalFiles.filter((file) => holdsSecrets(parseNpmrc(readTextOrEmpty(file))));
  return {
    registries: users.urls,
    projectRegistries: own.urls,
    credentials: [...ownCredentials, ...users.credentials].filter(hasRightScheme),
    replaced: Object.fromEntries(withSecrets.map((file) => [file, printNpmrc(readTextOrEmpty(file), env)])),
    probe: "npm view --fetch-retries=0 --no-offline npm@latest name",
    forSandbox: ({ certificates }) => ({
      files: {
        ".npmrc": printNpmrc(npmrc, env),
        ".yarnrc": printNpmrc(yarnrc, env, " "),
        ".yarnrc.yml": printYarnrc(berry),
        ".bunfig.toml": bunfig && printToml(withoutSecrets(parseTomlOrEmpty(bunfig), LEFT_OUT)),
      },
      env: {
        // Yarn and pnpm give up on a file that names a variable which isn't set.
        ...placeholdersFor(inProject, ownCredentials, env),
        ...(certificates && { npm_config_cafile: certificates, YARN_HTTPS_CA_FILE_PATH: certificates }),
      },
    }),
  };
}
