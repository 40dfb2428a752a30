import { readdir } from "node:fs/promises";
import { join } from "node:path";
import type { PackageSettings, SettingsSources } from "forge-agent";
import { isSecretName, listAt, parseJson, readTextOrEmpty, stringsAt, withoutLogins } from "#kit";

/** Conan's profiles and remotes. Its logins lie in a database, which stays outside. */
export async function packageSettings({ env, home, projects }: SettingsSources): Promise<PackageSettings> {
  const conanHome = env.CONAN_HOME ?? join(home, ".conan2");
  const profiles = await readdir(join(conanHome, "profiles")).catch(() => []);
  const files = ["remotes.json", "settings_user.yml", ...profiles.map((name) => `profiles/${name}`)].map((path) => {
    const lines = readTextOrEmpty(join(conanHome, path)).split("\n");
    const kept = lines.filter((line) => !isSecretName(line.match(/^([^=]*?)\s*\+?=/)?.[1] ?? ""));
    return [`.conan2/${path}`, withoutLogins(kept.join("\n"))];
  });
  const usesConan = projects.some(({ tree }) => tree.has("conanfile.txt") || tree.has("conanfile.py"));
  const remotes = usesConan ? listAt(parseJson(readTextOrEmpty(join(conanHome, "remotes.json"))), "remotes") : [];
  return {
    registries: remotes.flatMap((remote) => stringsAt(remote, "url")),
    credentials: [],
    forSandbox: () => ({ files: Object.fromEntries(files), env: { CONAN_HOME: undefined } }),
  };
}
