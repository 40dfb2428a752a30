import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { PackageSettings, SettingsSources, Workspace } from "forge-agent";
import { quote } from "forge-agent/kit";
import { placeholdersFor, readTextOrEmpty } from "#kit";
import type { SandboxPlace } from "#shared";
import { readGradleSettings } from "./gradle-settings.js";
import { callIn, findProgram, variablesFor } from "./launcher.js";
import { readMavenSettings } from "./maven-settings.js";
import { buildTrustStore } from "./trust-store.js";

const TRUST_STORE = ".m2/forge-trust.jks";
const GRADLE_DOWNLOADS = ".gradle/users-caches";
/** To look for a plugin by its prefix, Maven asks every repository for one small list. */
const MAVEN_LOOKUP = "--batch-mode --quiet --update-snapshots no-such-plugin:help";
const GRADLE_LOOKUP = `
def contact = { repositories ->
  repositories.findAll { it.hasProperty('url') && it.url?.scheme?.startsWith('http') }.each { repository ->
    try { repository.url.toURL().openConnection().with { requestMethod = 'HEAD'; readTimeout = 10000; responseCode } } catch (ignored) {}
  }
}
gradle.settingsEvaluated { settings ->
  if (settings.hasProperty('dependencyResolutionManagement')) contact(settings.dependencyResolutionManagement.repositories)
}
gradle.afterProject { project -> contact(project.repositories) }
`;

/** Java takes neither its home folder, its proxy nor its certificates from the usual variables. */
function systemProperties({ home, proxy, certificates }: SandboxPlace): string[] {
  const proxies = ["http", "https"].flatMap((scheme) => [
    `${scheme}.proxyHost=${proxy?.hostname}`,
    `${scheme}.proxyPort=${proxy?.port}`,
  ]);
  const trust = `javax.net.ssl.trustStore=${join(home, TRUST_STORE)}`;
  return [`user.home=${home}`, ...(proxy ? proxies : []), ...(certificates ? [trust] : [])];
}

export async function packageSettings(sources: SettingsSources): Promise<PackageSettings> {
  const { env, home } = sources;
  const [maven, gradle] = await Promise.all([readMavenSettings(sources), readGradleSettings(sources)]);
  const gradleDownloads = join(gradle.gradleHome, "caches/modules-2");
  const hasDownloads = existsSync(gradleDownloads);
  const variables = gradle.credentials.flatMap((credential) => credential.variables ?? []);
  return {
    registries: [...maven.registries, ...gradle.registries, ...(env.MVNW_REPOURL ? [env.MVNW_REPOURL] : [])],
    projectRegistries: [...maven.projectRegistries, ...gradle.projectRegistries],
    credentials: [...maven.credentials, ...gradle.credentials],
    replaced: { ...maven.replaced, ...gradle.replaced },
    readable: maven.localRepository ? [maven.localRepository] : [],
    probe: `mvn ${MAVEN_LOOKUP}`,
    forSandbox(place) {
      const properties = systemProperties(place);
      const options = (name: string, ...more: string[]) => {
        const users = place.env[name]?.replace(
          /-D(maven\.repo\.local|gradle\.user\.home|https?\.\w*proxy\w*)=\S+/gi,
          "",
        );
        return [users ?? [], [...properties, ...more].map((property) => `-D${property}`)].flat().join(" ");
      };
      const forDaemon = properties.slice(1).map((property) => `systemProp.${property}\n`);
      return {
        files: {
          ...gradle.files,
          ".gradle/gradle.properties": gradle.files[".gradle/gradle.properties"] + forDaemon.join(""),
          ".m2/settings.xml": maven.print(place.proxy),
          ".m2/toolchains.xml": readTextOrEmpty(join(home, ".m2/toolchains.xml")),
          [TRUST_STORE]: place.certificates ? buildTrustStore(readTextOrEmpty(place.certificates)) : "",
        },
        links: hasDownloads ? { [`${GRADLE_DOWNLOADS}/modules-2`]: gradleDownloads } : undefined,
        // Builds that share it talk over the loopback, and each worktree has its own.
        worktreeCaches: [".gradle/caches"],
        env: {
          ...placeholdersFor(variables, gradle.credentials, env),
          MAVEN_OPTS: options("MAVEN_OPTS", "aether.offline.protocols=file"),
          MAVEN_USER_HOME: join(place.home, ".m2"),
          GRADLE_OPTS: options("GRADLE_OPTS"),
          GRADLE_USER_HOME: join(place.home, ".gradle"),
          GRADLE_RO_DEP_CACHE: hasDownloads ? join(place.home, GRADLE_DOWNLOADS) : undefined,
        },
      };
    },
  };
}

/** Maven and Gradle download during the tests. So that the sandbox learns their hosts, the base's set-up contacts each. */
export async function contactRepositories(workspace: Workspace): Promise<void> {
  const call = callIn(workspace.commands.test ?? "");
  if (!call) return;
  const script = join(workspace.temp, "hosts.init.gradle");
  await writeFile(script, GRADLE_LOOKUP);
  const args = call.tool === "mvn" ? MAVEN_LOOKUP : `--no-daemon --quiet --init-script ${quote(script)} help`;
  await workspace.run(`${await findProgram(workspace, call)} ${args}`, { env: variablesFor(workspace) });
}
