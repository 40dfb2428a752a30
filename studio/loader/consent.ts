import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import envPaths from "env-paths";
import type { Repository } from "forge-agent";
import { UsageError } from "forge-agent";
import { diskSource, findCalledFiles } from "#config";
import type { Permission } from "#kernel";
import { digest } from "#kernel";

export interface ConsentOptions {
  /** Shows the user a request, and resolves to their answer. Without it, what isn't allowed yet is refused. */
  confirm?(request: string, permissions: readonly Permission[]): Promise<boolean>;
  /** The command that a refusal names. Default: `forge config allow`. */
  allowCommand?: string;
}

/** The user's answers to what a cloned repository's config asks for. They are kept outside the repository. */
export class Consent {
  private origin?: Promise<string | undefined>;

  constructor(
    private readonly repository: Repository | undefined,
    private readonly options: ConsentOptions = {},
  ) {}

  /** Returns the permissions that the user hasn't allowed yet. `home` is the folder in which their commands start. */
  async findMissing(permissions: readonly Permission[], home: string): Promise<Permission[]> {
    // Never from `.env`, which the repository may hold.
    if (permissions.length === 0 || process.env.FORGE_ALLOW_CONFIG === "1") return [];
    const origin = await this.findOrigin();
    if (origin === undefined) return [];
    const names = await Promise.all(permissions.map((permission) => fingerprint(permission, home)));
    // What the user allowed before the repository had a remote still holds.
    const folders = [this.folderFor(origin), this.folderFor(undefined)];
    return permissions.filter((_, at) => !folders.some((folder) => existsSync(join(folder, names[at] ?? ""))));
  }

  /** Asks for what isn't allowed yet, and throws a `UsageError` unless the user agrees. */
  async require(permissions: readonly Permission[], home: string): Promise<void> {
    const missing = await this.findMissing(permissions, home);
    if (missing.length === 0) return;
    const { confirm, allowCommand = "forge config allow" } = this.options;
    const request = [`${this.repository?.root} asks to act outside the sandbox:`, ...missing.map(describe)].join("\n");
    if (await confirm?.(request, missing)) return this.grant(missing, home);
    const refusal = `Nothing of this was run. If you trust it, run \`${allowCommand}\` there, or set FORGE_ALLOW_CONFIG=1.`;
    throw new UsageError(confirm ? refusal : `${request}\n${refusal}`);
  }

  async grant(permissions: readonly Permission[], home: string): Promise<void> {
    const folder = this.folderFor(await this.findOrigin());
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    for (const permission of permissions)
      writeFileSync(join(folder, await fingerprint(permission, home)), `${permission.name}\n`);
  }

  /** Returns the first remote's URL. A repository with no remote is taken to be the user's own. */
  private findOrigin(): Promise<string | undefined> {
    this.origin ??= Promise.resolve(
      this.repository?.gitOrUndefined(["config", "--get-regexp", String.raw`^remote\..*\.url$`]),
    ).then((listing) =>
      listing
        ?.split("\n", 1)[0]
        ?.replace(/^\S+ /, "")
        .replace(/\/\/[^/@]*@/, "//"),
    );
    return this.origin;
  }

  /** Another repository that is cloned to the same path gets none of the answers. */
  private folderFor(origin: string | undefined): string {
    const xdg = process.env.XDG_DATA_HOME;
    const data = xdg ? join(xdg, "forge") : envPaths("forge", { suffix: "" }).data;
    return join(data, "allowed", digest([this.repository?.gitDir, origin]));
  }
}

/** JSON shows control characters as escapes, so a value can't hide a part of itself. */
const describe = ({ name, why, value }: Permission): string =>
  `  ${name} ${why}${value === undefined ? "" : `: ${JSON.stringify(value)}`}`;

/**
 * A digest of a permission's value and of each file that it would run. It holds no path, so it is the same for a copy.
 */
async function fingerprint({ name, value, commands = [], files = [] }: Permission, home: string): Promise<string> {
  const source = diskSource();
  const own = await Promise.all(files.map(async (path) => ({ path, text: (await source.read(path)) ?? "" })));
  const called = await findCalledFiles(
    commands.map((text) => ({ text })),
    [home],
    source,
  );
  const imported = await findCalledFiles(own, files.slice(0, 1).map(dirname), source);
  return digest([name, value, own.map(({ text }) => text), [...called.values()], [...imported.values()]]);
}
