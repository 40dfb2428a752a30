import { readdir } from "node:fs/promises";
import { join } from "node:path";
import type { Environment, SettingsSources } from "forge-agent";
import { basicAuth, holdsSecrets, isSecretName, PLACEHOLDER, readTextOrEmpty, urlsIn, withoutLogins } from "#kit";
import type { RegistryCredential } from "#shared";

const PROJECT_PROPERTY = "ORG_GRADLE_PROJECT_";
/** A property can have any name. Only these, and values that can't be a secret, keep their value. */
const GRADLES_OWN = /^(org\.gradle|kotlin|android|systemProp)\./;
const HARMLESS_VALUE = /^(true|false|[\d.]{1,5}|https?:\/\/[^?]*|\/[\w/.-]*)$/;

function parseProperties(text: string): Environment {
  const lines = text.replace(/\\\r?\n\s*/g, "").matchAll(/^[ \t]*([^\s#!=:]+)[ \t]*[=: ][ \t]*(.*?)\s*$/gm);
  return Object.fromEntries([...lines].map(([, key, value = ""]) => [key, value.replace(/\\([:=\\#! ])/g, "$1")]));
}

/** The text of each `maven` or `ivy` repository in a script. */
function repositoriesIn(script: string): string[] {
  return [...script.matchAll(/\b(?:maven|ivy)\s*(\([^\n{]*\))?\s*(\{)?/g)].flatMap(
    ({ 0: start, 1: call, 2: opens, index }) => {
      let end = index + start.length;
      for (let depth = opens ? 1 : 0; depth > 0 && end < script.length; end++)
        depth += Number(script[end] === "{") - Number(script[end] === "}");
      return call || opens ? script.slice(index, end) : [];
    },
  );
}

/** Scripts are programs. This reads the usual ways to write a repository: literals, properties and variables. */
function readRepository(block: string, properties: Environment, env: Environment) {
  const wordsOf = (field: string) =>
    block.match(new RegExp(`\\b${field}\\b[ =(]+([^\\n;]*)`))?.[1]?.match(/(?<=["'])[\w.-]+(?=["'])|\w+/g) ?? [];
  const variables: string[] = [];
  const lookUp = (field: string, byConvention: string) => {
    const name = [...wordsOf(field), byConvention].find((word) => properties[word] ?? env[word]);
    if (name && !properties[name]) variables.push(name);
    return name && (properties[name] ?? env[name]);
  };
  const filled = block.replace(/\$\{?(\w+)\}?/g, (whole, name: string) => properties[name] ?? whole);
  const url =
    urlsIn(filled)[0] ??
    wordsOf("url")
      .map((word) => properties[word])
      .find(Boolean);
  const name = block.match(/\bname\b[ =(]+["']([^"']+)/)?.[1] ?? "";
  const user = lookUp("username", `${name}Username`) ?? block.match(/\busername[ =]+["']([^"'$]+)/)?.[1] ?? "";
  const password = lookUp("password", `${name}Password`);
  const header =
    block.match(/HttpHeaderCredentials[^}]*?name[ =]+["']([^"']+)/)?.[1] ?? properties[`${name}AuthHeaderName`];
  const token = header && lookUp("value", `${name}AuthHeaderValue`);
  const headers = header && token ? { [header.toLowerCase()]: token } : password && basicAuth(user, password);
  const credentials: RegistryCredential[] = url && headers ? [{ url, headers, variables, chosenByProject: true }] : [];
  return { urls: url ? [url] : [], credentials };
}

export async function readGradleSettings({ env, home, projects }: SettingsSources) {
  const gradleHome = env.GRADLE_USER_HOME ?? join(home, ".gradle");
  const propertiesFile = join(gradleHome, "gradle.properties");
  const fromVariables = Object.entries(env).flatMap(([name, value]) =>
    name.startsWith(PROJECT_PROPERTY) ? [[name.slice(PROJECT_PROPERTY.length), value]] : [],
  );
  const users: Environment = {
    ...Object.fromEntries(fromVariables),
    ...parseProperties(readTextOrEmpty(propertiesFile)),
  };
  const own = await Promise.all(
    projects.map(async ({ tree }) => {
      const properties = { ...parseProperties((await tree.read("gradle.properties")) ?? ""), ...users };
      const scripts = await tree.readAll(tree.paths.filter((path) => /\.gradle(\.kts)?$/.test(path)));
      return scripts
        .flatMap((script) => repositoriesIn(script ?? ""))
        .map((block) => readRepository(block, properties, env));
    }),
  );
  const initScripts = ["init.gradle", "init.gradle.kts"]
    .concat((await readdir(join(gradleHome, "init.d")).catch(() => [])).map((name) => `init.d/${name}`))
    .map((path) => [`.gradle/${path}`, readTextOrEmpty(join(gradleHome, path))] as const)
    .filter(([, text]) => !holdsSecrets(text) && !/credential|passw|token|secret|key\b/i.test(text));
  const properties = Object.entries(users)
    .filter(([key]) => !/^systemProp\..*proxy/i.test(key))
    .map(([key, value]) => {
      const isKept =
        !isSecretName(key) && !/passw|token/i.test(value) && (GRADLES_OWN.test(key) || HARMLESS_VALUE.test(value));
      return `${key}=${isKept ? withoutLogins(value).replaceAll("\\", "\\\\") : PLACEHOLDER}\n`;
    });
  return {
    gradleHome,
    registries: initScripts.flatMap(([, text]) => urlsIn(text)),
    projectRegistries: own.flat().flatMap(({ urls }) => urls),
    credentials: own.flat().flatMap(({ credentials }) => credentials),
    replaced: readTextOrEmpty(propertiesFile) ? { [propertiesFile]: properties.join("") } : {},
    files: { ...Object.fromEntries(initScripts), ".gradle/gradle.properties": properties.join("") },
  };
}
