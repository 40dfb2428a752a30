import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { clip, runProcess, UsageError } from "forge-agent";
import { readDocument } from "#config";
import { PLUGIN_FOLDER } from "#internal";

const NPM = {
  locks: ["package-lock.json"],
  // `--install-links` copies a folder, and so installs what it depends on.
  add: ["npm", "install", "--save-dev", "--include=dev", "--install-links", "--no-audit", "--no-fund"],
  remove: ["npm", "uninstall", "--no-audit", "--no-fund"],
  restore: ["npm", "install", "--include=dev", "--install-links", "--no-audit", "--no-fund"],
};
const INSTALLERS = [
  {
    locks: ["pnpm-lock.yaml"],
    add: ["pnpm", "add", "-D", "--ignore-workspace-root-check"],
    remove: ["pnpm", "remove"],
    restore: ["pnpm", "install"],
  },
  { locks: ["yarn.lock"], add: ["yarn", "add", "--dev"], remove: ["yarn", "remove"], restore: ["yarn", "install"] },
  {
    locks: ["bun.lock", "bun.lockb"],
    add: ["bun", "add", "--dev"],
    remove: ["bun", "remove"],
    restore: ["bun", "install"],
  },
];
const INSTALL_SECONDS = 600;

/** Installs plugin packages as the project's dev dependencies, or in Forge's own folder if it has no package.json. */
export class Packages {
  readonly folder: string;
  private readonly installer: typeof NPM;
  /** The folder of the lock file, which in a workspace is further up. */
  private readonly top: string;

  constructor(
    private readonly home: string,
    private readonly root: string,
    private readonly signal: AbortSignal,
  ) {
    const hasOwn = existsSync(join(home, "package.json"));
    this.folder = hasOwn ? home : join(home, PLUGIN_FOLDER);
    const locked = (hasOwn ? [home, root] : []).flatMap((top) =>
      [NPM, ...INSTALLERS]
        .filter(({ locks }) => locks.some((lock) => existsSync(join(top, lock))))
        .map((installer) => ({ top, installer })),
    );
    this.installer = locked[0]?.installer ?? NPM;
    this.top = locked[0]?.top ?? this.folder;
  }

  get dependencies(): Record<string, string> {
    const file = join(this.folder, "package.json");
    const manifest = Object(existsSync(file) && readDocument(file).data);
    return { ...manifest.dependencies, ...manifest.devDependencies };
  }

  /** Installs a package and hands its name to `accept`. If either fails, all is put back as it was. */
  async install<T>(spec: string, accept: (name: string) => Promise<T>): Promise<T> {
    if (this.folder !== this.home) this.prepareFolder();
    const old = this.dependencies;
    const files = [join(this.folder, "package.json"), ...this.installer.locks.map((lock) => join(this.top, lock))];
    const saved = files.map((file) => ({ file, bytes: existsSync(file) ? readFileSync(file) : undefined }));
    const restoreFiles = () => {
      for (const { file, bytes } of saved) {
        if (bytes) writeFileSync(file, bytes);
        else rmSync(file, { force: true });
      }
    };
    let name: string | undefined;
    try {
      await this.run(
        [...this.installer.add, spec],
        `${withoutPassword(spec)} could not be installed. Check the name, and that you can reach it`,
      );
      const now = Object.entries(this.dependencies);
      name = (now.find(([key, version]) => old[key] !== version) ?? now.find((one) => isNamedBy(spec, one)))?.[0];
      if (!name) throw new UsageError(`${withoutPassword(spec)} is installed already. Add it by its package's name.`);
      return await accept(name);
    } catch (error) {
      const wasUpgrade = name !== undefined && Object.hasOwn(old, name);
      // Report the original error, not a failure to clean up.
      if (name && !wasUpgrade) await this.uninstall(name).catch(() => {});
      restoreFiles();
      // The version that worked is installed again. Where there was no lock file, that makes one.
      if (wasUpgrade) await this.run(this.installer.restore, "").then(restoreFiles, restoreFiles);
      throw error;
    }
  }

  uninstall(name: string): Promise<void> {
    return this.run(
      [...this.installer.remove, name],
      `${name} was removed from the config, but could not be uninstalled. Remove the package by hand`,
    );
  }

  private prepareFolder(): void {
    mkdirSync(this.folder, { recursive: true });
    const files = {
      [join(dirname(this.folder), ".gitignore")]: "*\n",
      [join(this.folder, "package.json")]: '{ "private": true }\n',
    };
    for (const [file, text] of Object.entries(files)) if (!existsSync(file)) writeFileSync(file, text);
    // npm reads only the .npmrc beside its package.json, and would ask the public registry for a private name.
    const settings = [this.home, this.root].map((folder) => join(folder, ".npmrc")).find(existsSync);
    const link = join(this.folder, ".npmrc");
    if (!settings || existsSync(link)) return;
    rmSync(link, { force: true });
    symlinkSync(relative(this.folder, settings), link);
  }

  private async run(command: string[], failure: string): Promise<void> {
    const { exitCode, output } = await runProcess(command, {
      cwd: this.folder,
      seconds: INSTALL_SECONDS,
      signal: this.signal,
    });
    if (exitCode === 127)
      throw new UsageError(`${command[0]} is not on PATH, and this project's packages need it. Install it.`);
    if (exitCode !== 0)
      throw new UsageError(`${failure}. ${command[0]} said:\n${withoutPassword(clip(output.trim(), 1500))}`);
  }
}

export const withoutPassword = (text: string): string => text.replace(/(https?:\/\/)[^/@\s]+@/g, "$1");

function isNamedBy(spec: string, [name, source]: [string, string]): boolean {
  const lastPart = (text: string) =>
    text
      .replace(/\.git\b|\/$/g, "")
      .split("/")
      .at(-1);
  return spec === name || spec.startsWith(`${name}@`) || (source.includes("/") && lastPart(source) === lastPart(spec));
}
