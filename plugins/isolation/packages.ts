import { homedir } from "node:os";
import { join } from "node:path";
import type { Environment, Forge, PackageSettings, SitePlan, Toolchain } from "forge-agent";
import { readTextOrEmpty, withoutLogins } from "#kit";
import type { RegistryCredential } from "#shared";
import { tryRepository } from "#shared";
import { printGitConfig, readGitConfig, sanitizeGitConfigs } from "./git-config.js";
import { readSharedLogins } from "./logins.js";
import { formatHost, type Host, matches, parseHost, parseHosts } from "./network/hosts.js";

const SYSTEM_GIT_CONFIGS = ["/etc", "/usr/local/etc", "/opt/homebrew/etc"].map((folder) => join(folder, "gitconfig"));

/** The user's package managers and git, as far as one site needs them. */
export interface Packages {
  managers: { toolchain: Toolchain; settings: PackageSettings }[];
  registries: Host[];
  credentials: RegistryCredential[];
  replaced: Record<string, string>;
  gitConfig: string;
}

/** Reads the settings once for each base. */
export class PackageReader {
  private last?: { base?: string; all: Promise<Packages["managers"]> };
  private git?: ReturnType<PackageReader["readGit"]>;

  constructor(
    private readonly forge: Forge,
    private readonly notify: (notice: string) => void,
  ) {}

  async read({ base, toolchains }: SitePlan): Promise<Packages> {
    if (!this.last || this.last.base !== base?.tree.id) this.last = { base: base?.tree.id, all: this.readAll(base) };
    this.git ??= this.readGit();
    const [all, git] = await Promise.all([this.last.all, this.git]);
    const managers = all.filter(({ toolchain }) => toolchains.includes(toolchain));
    const isWeb = (url: string) => /^https?:/.test(url) && URL.canParse(url);
    const urlsOf = (field: "registries" | "projectRegistries") =>
      managers.flatMap(({ settings }) => settings[field]?.map(withoutLogins) ?? []).filter(isWeb);
    const users = urlsOf("registries");
    const urls = [...new Set([...users, ...urlsOf("projectRegistries")])];
    const own = managers.flatMap(({ settings }) => settings.credentials).filter(({ url }) => isWeb(url));
    const shared = urls.flatMap((url) => {
      const headers = git.logins.get(new URL(url).hostname);
      return headers ? { url, headers, chosenByProject: !users.includes(url) } : [];
    });
    for (const header of [...own, ...shared].flatMap(({ headers }) => Object.values(headers)))
      this.forge.addSecretValue("REGISTRY_TOKEN", header.replace(/^\w+ /, ""));
    return {
      managers,
      // Only the config can allow a wildcard.
      registries: parseHosts(urls).filter(({ host }) => !host.includes("*")),
      credentials: [...own, ...shared].filter((credential) => this.maySend(credential, git.hasRemote)),
      // A file that holds a credential is hidden whether or not the project has a use for it.
      replaced: Object.assign({}, git.replaced, ...all.map(({ settings }) => settings.replaced)),
      gitConfig: git.config,
    };
  }

  /** A repository that came from elsewhere can't choose where a credential goes, unless the config agrees. */
  private maySend({ url, chosenByProject, variables = [] }: RegistryCredential, hasRemote: boolean): boolean {
    const { env, sandbox } = this.forge.config.project;
    const target = parseHost(url);
    if (!chosenByProject || !hasRemote || !target) return true;
    if (variables.length > 0 && variables.every((name) => env.includes(name))) return true;
    if (parseHosts(sandbox.hosts).some((rule) => matches(rule, target))) return true;
    const host = formatHost(target.port === 443 ? { host: target.host } : target);
    this.notify(
      `The project's files ask for a credential of yours to be sent to ${host}, and Forge has not sent it. To allow it, add "${host}" to project.sandbox.hosts.`,
    );
    return false;
  }

  private get env(): Environment {
    return Object.fromEntries(Object.entries(this.forge.env).filter(([name]) => !this.forge.secrets.has(name)));
  }

  private async readAll(base: SitePlan["base"]): Promise<Packages["managers"]> {
    const checkout = tryRepository(this.forge)?.root ?? this.forge.home;
    const read = async (toolchain: Toolchain) => {
      if (!toolchain.packageSettings) return [];
      const folders = base ? [...new Set([".", ...(await toolchain.detect(base.tree))])] : [];
      const projects = folders.flatMap((folder) => {
        const readUntracked = (path: string) => this.readUntracked(join(checkout, folder, path));
        return base ? { tree: base.tree.within(folder), checkout: join(checkout, folder), readUntracked } : [];
      });
      const settings = await toolchain.packageSettings({ env: this.env, home: homedir(), projects, checkout });
      return { toolchain, settings };
    };
    return (await Promise.all(this.forge.toolchains.map(read))).flat();
  }

  private async readUntracked(file: string): Promise<string> {
    const text = readTextOrEmpty(file);
    return text && !(await this.forge.repository.git(["ls-files", "--", file])) ? text : "";
  }

  private async readGit() {
    const { forge } = this;
    const [users, replaced, remotes] = await Promise.all([
      readGitConfig(["--global"]),
      sanitizeGitConfigs(SYSTEM_GIT_CONFIGS),
      tryRepository(forge)?.gitOrUndefined(["remote"]),
    ]);
    const logins = readSharedLogins(homedir(), this.env, users);
    return { config: printGitConfig(users), logins, replaced, hasRemote: Boolean(remotes) };
  }
}
