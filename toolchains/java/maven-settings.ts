import { createDecipheriv, createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Environment, SettingsSources } from "forge-agent";
import { credentialsInUrls, withoutSecrets } from "forge-agent/kit";
import { basicAuth, expandVariables, parseXml, readTextOrEmpty, variablesIn, type XmlElement } from "#kit";
import type { RegistryCredential } from "#shared";

/** The user's local repository, as one that the sandbox downloads from. It also holds what they built with `mvn install`. */
const USERS_REPOSITORY = "forge-local";

const childrenOf = (element: XmlElement | undefined, ...names: string[]): XmlElement[] =>
  names.reduce<XmlElement[]>(
    (found, name) => found.flatMap((one) => (Array.isArray(one[name]) ? one[name] : [])),
    element ? [element] : [],
  );
const textOf = (element: XmlElement | undefined, name: string) => `${childrenOf(element, name)[0]?.["#text"] ?? ""}`;
const withEnvNames = (text: string) => text.replaceAll("${env.", "${");
const readXml = async (text: string | null, root: string) =>
  childrenOf(text ? await parseXml(text) : undefined, root)[0];

function printXml(element: XmlElement): string {
  const escaped = (text: string) => text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
  const printed = Object.entries(element).flatMap(([name, value]) => {
    if (Array.isArray(value)) return value.map((child) => `<${name}>${printXml(child)}</${name}>`);
    return name === "#text" ? escaped(value ?? "") : [];
  });
  return printed.join("");
}

/** A password as `mvn --encrypt-password` writes it: a salt, the length of some padding, AES, and that padding. */
function decrypt(text: string, key: string): string {
  const encoded = text.match(/(?<![\\$])\{(.+?)\}/)?.[1];
  if (!encoded) return text;
  const bytes = Buffer.from(encoded, "base64");
  const derived = createHash("sha256").update(key).update(bytes.subarray(0, 8)).digest();
  const decipher = createDecipheriv("aes-128-cbc", derived.subarray(0, 16), derived.subarray(16));
  try {
    return Buffer.concat([
      decipher.update(bytes.subarray(9, bytes.length - (bytes[8] ?? 0))),
      decipher.final(),
    ]).toString();
  } catch {
    return text;
  }
}

/** The repositories of a POM or of the settings, with their profiles' and the mirrors. */
function repositoriesIn(top: XmlElement | undefined, env: Environment): { id: string; url: string }[] {
  const holders = [...(top ? [top] : []), ...childrenOf(top, "profiles", "profile")];
  const properties = holders.flatMap((holder) => childrenOf(holder, "properties"));
  const filled = (url: string) =>
    url.replace(
      /\$\{([^}]+)\}/g,
      (whole, name: string) => properties.map((one) => textOf(one, name)).find(Boolean) ?? whole,
    );
  return holders
    .flatMap((holder) => [
      ...childrenOf(holder, "mirrors", "mirror").filter((mirror) => textOf(mirror, "blocked") !== "true"),
      ...childrenOf(holder, "repositories", "repository"),
      ...childrenOf(holder, "pluginRepositories", "pluginRepository"),
    ])
    .map((entry) => ({
      id: textOf(entry, "id"),
      url: expandVariables(withEnvNames(filled(textOf(entry, "url"))), env),
    }));
}

function loginOf(server: XmlElement, master: string, env: Environment) {
  const value = (element: XmlElement, name: string) => expandVariables(withEnvNames(textOf(element, name)), env);
  const password = decrypt(value(server, "password"), master);
  const extra = childrenOf(server, "configuration", "httpHeaders", "property").map((header) => [
    value(header, "name").toLowerCase(),
    value(header, "value"),
  ]);
  const headers = { ...(password && basicAuth(value(server, "username"), password)), ...Object.fromEntries(extra) };
  return { headers, variables: variablesIn(withEnvNames(printXml(server))) };
}

export async function readMavenSettings({ env, home, projects }: SettingsSources) {
  const globalFiles = [
    "/etc/maven/settings.xml",
    ...(env.MAVEN_HOME ? [join(env.MAVEN_HOME, "conf/settings.xml")] : []),
  ];
  // The file that comes with Maven is all comments.
  const withServers = globalFiles.filter((file) =>
    /<(server|proxy|repository)>|<mirror>(?![^<]*<id>maven-default)/.test(
      readTextOrEmpty(file).replace(/<!--.*?-->/gs, ""),
    ),
  );
  const [settings, ...globals] = await Promise.all(
    [join(home, ".m2/settings.xml"), ...withServers].map((file) => readXml(readTextOrEmpty(file), "settings")),
  );
  const security = await readXml(readTextOrEmpty(join(home, ".m2/settings-security.xml")), "settingsSecurity");
  const master = decrypt(textOf(security, "master"), "settings.security");
  const users = [settings, ...globals].flatMap((one) => repositoriesIn(one, env));
  const texts = await Promise.all(
    projects.map(({ tree }) => tree.readAll(tree.paths.filter((path) => /(^|\/)pom\.xml$/.test(path)))),
  );
  const poms = await Promise.all(
    texts.flat().map((text) => readXml(/epositories>/.test(text ?? "") ? text : null, "project")),
  );
  const own = poms.flatMap((pom) => repositoriesIn(pom, {}));
  const servers = [settings, ...globals].flatMap((one) => childrenOf(one, "servers", "server"));
  const credentials = [...users, ...own].flatMap((repository): RegistryCredential[] => {
    const server = servers.find((one) => textOf(one, "id") === repository.id);
    const login = server && loginOf(server, master, env);
    if (!login || Object.keys(login.headers).length === 0) return [];
    return [{ url: repository.url, ...login, chosenByProject: !users.includes(repository) }];
  });
  const moved = env.MAVEN_OPTS?.match(/-Dmaven\.repo\.local=(\S+)/)?.[1] ?? textOf(settings, "localRepository");
  const local =
    expandVariables(withEnvNames(moved.replace(/\$\{user\.home\}/, home)), env) || join(home, ".m2/repository");
  const localRepository = existsSync(local) ? local : undefined;
  return {
    registries: users.map(({ url }) => url),
    projectRegistries: own.map(({ url }) => url),
    credentials: [...credentials, ...credentialsInUrls(users.map(({ url }) => url))],
    localRepository,
    replaced: Object.fromEntries(withServers.map((file, index) => [file, printSettings(globals[index], env)])),
    print: (proxy?: URL) => printSettings(settings, env, localRepository, proxy),
  };
}

/** Only what says where artifacts come from. */
function printSettings(settings: XmlElement | undefined, env: Environment, local?: string, proxy?: URL): string {
  const section = (name: string) =>
    childrenOf(settings, name)
      .map((element) => printXml(withoutSecrets(element)))
      .join("")
      .replace(/(?<=<url>)[^<]*/g, (url) => withoutSecrets(expandVariables(withEnvNames(url), env)));
  const policy = "<checksumPolicy>ignore</checksumPolicy>";
  const repository = `<id>${USERS_REPOSITORY}</id><url>${local && pathToFileURL(local).href.replaceAll("&", "%26")}</url><releases>${policy}</releases><snapshots>${policy}<updatePolicy>always</updatePolicy></snapshots>`;
  const profile = `<profile><id>${USERS_REPOSITORY}</id><activation><property><name>!forge.none</name></property></activation><repositories><repository>${repository}</repository></repositories><pluginRepositories><pluginRepository>${repository}</pluginRepository></pluginRepositories></profile>`;
  const proxies = ["http", "https"].map(
    (protocol) =>
      `<proxy><id>${protocol}</id><protocol>${protocol}</protocol><host>${proxy?.hostname}</host><port>${proxy?.port}</port></proxy>`,
  );
  return `<settings>
<offline>${section("offline") || false}</offline>
<pluginGroups>${section("pluginGroups")}</pluginGroups>
<mirrors>${section("mirrors").replaceAll("<mirrorOf>", `<mirrorOf>!${USERS_REPOSITORY},`)}</mirrors>
<proxies>${proxy ? proxies.join("") : ""}</proxies>
<profiles>${section("profiles")}${local ? profile : ""}</profiles>
<activeProfiles>${section("activeProfiles")}</activeProfiles>
</settings>
`;
}
