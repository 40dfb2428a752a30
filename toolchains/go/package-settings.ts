import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { PackageSettings, SettingsSources, SiteRunOptions, Workspace } from "forge-agent";
import { credentialsInUrls, withoutSecrets } from "forge-agent/kit";
import { urlsIn } from "#kit";
import { caches, storedSettings } from "./project.js";

/** The user's own folders. */
const LEFT_OUT = /^GO(PATH|CACHE|CACHEPROG|MODCACHE|BIN|TMPDIR|WORK)$/;

export async function packageSettings({ env, projects }: SettingsSources): Promise<PackageSettings> {
  const stored = storedSettings(env);
  const { GOPROXY = "", GOSUMDB = "", GOPRIVATE = "", GONOPROXY = "" } = { ...stored, ...env };
  const proxies = urlsIn(`${GOPROXY} ${GOSUMDB}`);
  const manifests = await Promise.all(
    projects.map(({ tree }) => tree.readAll(tree.paths.filter((path) => /(^|\/)go\.mod$/.test(path)))),
  );
  const required = [
    ...manifests
      .flat()
      .join("\n")
      .matchAll(/(\S+) v\d/g),
  ].map(([, module = ""]) => module);
  // Private modules come straight from their repositories. Only the prefixes that the project uses are opened.
  const privateUrls = `${GOPRIVATE},${GONOPROXY}`.split(",").flatMap((pattern) => {
    const glob = pattern
      .trim()
      .replace(/\/\*?$/, "")
      .replace(/[^\w*/-]/g, "\\$&")
      .replaceAll("*", "[^/]*");
    return required.flatMap((module) => (glob && module.match(new RegExp(`^${glob}(?=/|$)`))?.[0]) || []);
  });
  const [, usersModules = ""] = caches(env);
  const downloads = join(usersModules, "cache/download");
  const kept = Object.entries(withoutSecrets(stored, LEFT_OUT));
  return {
    registries: [...proxies, ...new Set(privateUrls.map((prefix) => `https://${prefix}`))],
    credentials: credentialsInUrls(proxies),
    // A large module, since a proxy may keep those on another host.
    probe: "go mod download golang.org/x/text@latest",
    forSandbox: ({ home }) => ({
      files: { ".config/go/env": kept.map((pair) => `${pair.join("=")}\n`).join("") },
      env: {
        GOENV: join(home, ".config/go/env"),
        GOPATH: join(home, "go"),
        GOMODCACHE: join(home, "go/pkg/mod"),
        GOCACHE: join(home, ".cache/go-build"),
        FORGE_GO_DOWNLOADS: existsSync(downloads) ? pathToFileURL(downloads).href : undefined,
      },
    }),
  };
}

/**
 * In a sandbox, takes the modules that the user has already downloaded: that needs no network and no login. Go checks
 * them against go.sum. Only this command, which runs none of the project's code, can read the user's cache.
 */
export async function copyUsersModules(workspace: Workspace, options: SiteRunOptions): Promise<void> {
  const downloads = workspace.env.FORGE_GO_DOWNLOADS;
  if (!downloads) return;
  await workspace.run(["go", "mod", "download"], {
    ...options,
    env: { ...options.env, GOPROXY: downloads, GONOPROXY: "none" },
    sandbox: { readable: [fileURLToPath(downloads)] },
  });
}
