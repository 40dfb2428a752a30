import { existsSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { PackageSettings, SettingsSources } from "forge-agent";
import { credentialsInUrls, withoutSecrets } from "forge-agent/kit";
import {
  holdsSecrets,
  PLACEHOLDER,
  parseTomlOrEmpty,
  printToml,
  readTextOrEmpty,
  stringsAt,
  type Table,
  tableAt,
  withoutLogins,
} from "#kit";
import type { RegistryCredential } from "#shared";

const LEFT_OUT = /^proxy$/;
const PROBE = `mkdir src && : > src/lib.rs && printf '[package]\\nname = "probe"\\nversion = "0.1.0"\\n[dependencies]\\nitoa = "1"\\n[workspace]\\n' > Cargo.toml && CARGO_NET_RETRY=0 cargo fetch`;

const variableOf = (registry: string, field: string) =>
  `CARGO_REGISTRIES_${registry.toUpperCase().replaceAll("-", "_")}_${field}`;

/** Each registry's URL, by its name. A registry keeps its crates beside its index. */
function registriesIn(config: Table): [name: string, url: string][] {
  const urlsOf = (table: string, field: string) =>
    Object.entries(tableAt(config, table)).flatMap(([name, entry]) =>
      stringsAt(entry, field).map((url): [string, string] => [name, url.replace(/^sparse\+|index(\.git)?\/?$/g, "")]),
    );
  return [...urlsOf("registries", "index"), ...urlsOf("source", "registry")];
}

export async function packageSettings({ env, home, projects }: SettingsSources): Promise<PackageSettings> {
  const cargoHome = env.CARGO_HOME ?? join(home, ".cargo");
  const filesOf = (name: string) => [join(cargoHome, name), join(cargoHome, `${name}.toml`)];
  const read = (name: string) => parseTomlOrEmpty(filesOf(name).map(readTextOrEmpty).find(Boolean) ?? "");
  const config = read("config");
  const stored = read("credentials");
  const indexVariables = Object.entries(env).filter(([name]) => /^CARGO_REGISTRIES_\w+_INDEX$/.test(name));
  const fromVariables = indexVariables.map(([name, index]) => [
    name.split("_").slice(2, -1).join("-").toLowerCase(),
    { index },
  ]);
  const users = [config, { registries: Object.fromEntries(fromVariables) }].flatMap(registriesIn);
  const texts = await Promise.all(projects.map(({ tree }) => tree.readAll([".cargo/config", ".cargo/config.toml"])));
  const own = texts.flat().map(parseTomlOrEmpty).flatMap(registriesIn);

  const withTokens = [...users, ...own].flatMap(([name, url]) => {
    const variable = variableOf(name, "TOKEN");
    const [token] = [
      env[variable] ?? [],
      ...[stored, config].map((file) => stringsAt(file, "registries", name, "token")),
    ].flat();
    const credential: RegistryCredential = {
      url: withoutLogins(url),
      headers: { authorization: token ?? "" },
      chosenByProject: !users.some(([, known]) => known === url),
      variables: env[variable] ? [variable] : [],
    };
    return token ? { variable, credential } : [];
  });
  const kept = withoutSecrets(config, LEFT_OUT);
  const withSecrets = ["config", "credentials"]
    .flatMap(filesOf)
    .filter((file) => holdsSecrets(parseTomlOrEmpty(readTextOrEmpty(file))));
  return {
    registries: users.map(([, url]) => url),
    projectRegistries: own.map(([, url]) => url),
    credentials: [...withTokens.map(({ credential }) => credential), ...credentialsInUrls(users.map(([, url]) => url))],
    replaced: Object.fromEntries(withSecrets.map((file) => [file, ""])),
    probe: PROBE,
    forSandbox: ({ home: sandboxHome, certificates }) => ({
      files: { ".cargo/config.toml": Object.keys(kept).length > 0 ? printToml(kept) : "" },
      env: {
        CARGO_HOME: join(sandboxHome, ".cargo"),
        CARGO_HTTP_PROXY: undefined,
        FORGE_CARGO_DOWNLOADS: existsSync(cargoHome) ? pathToFileURL(cargoHome).href : undefined,
        ...Object.fromEntries(indexVariables.map(([name, index]) => [name, withoutLogins(index)])),
        // Cargo won't ask a registry that needs a token without having one.
        ...Object.fromEntries(withTokens.map(({ variable }) => [variable, PLACEHOLDER])),
        ...(withTokens.length > 0 && { CARGO_REGISTRY_GLOBAL_CREDENTIAL_PROVIDERS: "cargo:token" }),
        ...(certificates && { CARGO_HTTP_CAINFO: certificates }),
      },
    }),
  };
}
