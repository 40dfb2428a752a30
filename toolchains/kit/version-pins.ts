import { existsSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { join, posix } from "node:path";
import { type Environment, type ProjectFiles, StepFailed, Unavailable, type Workspace } from "forge-agent";
import { filesAbove } from "./linters/files.js";
import { installTool, prependPath } from "./linters/tool-versions.js";
import { runStep } from "./runners/steps.js";
import { isOutsideRange } from "./semver.js";

/** A version that a project asks for. */
export interface Pin {
  /** In npm's syntax. */
  range: string;
  /** The file or field that gives it. */
  source: string;
}

/** A tool of which several versions may be installed. */
export interface VersionedTool {
  /** As a person calls it. */
  title: string;
  /** Prints the version. Its program lies in an installation's `bin`. */
  command: readonly string[];
  /** How many parts of a version make a release line. If the pinned version is missing, another of its line serves. */
  lineParts: number;
  /** Folders that each hold one installation. */
  installations(): string[];
  /** The versions that Forge can work with, in npm's syntax. */
  supported?: string;
  /**
   * Bash scripts that each have a version manager download version `$1`. One starts in an empty folder, writes only
   * there, and leaves the installation in `tool`. It fails if the user lacks that manager.
   */
  managers?: string[];
  /** What selects an installation, besides PATH. */
  variables?(installation: string): Environment;
}

export interface Selected {
  /** Absent where the tool on PATH serves. */
  installation?: string;
  env: Environment;
  /** Says what to install, if the version in use doesn't meet the pin. It belongs among a toolchain's `tools`. */
  unmet?: { needs: string };
}

interface Found {
  installation?: string;
  isExact: boolean;
}

/** The version in a text such as "v20.11.1", "temurin-21.0.2+13" or "javac 17", with three parts. */
function versionIn(text: string): string | undefined {
  const found = text.match(/\d+(\.\d+){0,2}/)?.[0];
  return found && `${found}.0.0`.split(".").slice(0, 3).join(".");
}

/** Reads the pin in the nearest file that gives one: the tool's own, such as `.nvmrc`, or asdf's or mise's. */
export async function readPin(project: ProjectFiles, files: string[], names: string[]): Promise<Pin | undefined> {
  const managers = [".tool-versions", "mise.toml", ".mise.toml", ".sdkmanrc"];
  const listed = new RegExp(`^(?:${names.join("|")})[ \\t=]+(?:\\[|\\{\\s*version\\s*=)?\\s*["']?([^\\s"']+)`, "m");
  for (const source of filesAbove(project, /^\.|\.toml$/)) {
    const name = posix.basename(source);
    if (![...files, ...managers].includes(name)) continue;
    const text = ((await project.top.read(source)) ?? "").replace(/#.*/g, "").trim();
    const value = files.includes(name) ? text.split(/\s/)[0] : text.match(listed)?.[1];
    // An alias such as `lts/iron` or `system` pins nothing.
    const range = value?.match(/^(?:[a-z-]+-|v)?(\d+(?:\.\d+){0,2})/)?.[1];
    if (range) return { range, source };
  }
  return undefined;
}

/** The entries of some folders, each of which is given relative to the home folder or by an absolute path. */
export function listInstallations(...folders: (string | undefined)[]): string[] {
  const existing = folders.flatMap((folder) => (folder ? posix.resolve(homedir(), folder) : [])).filter(existsSync);
  return existing.flatMap((folder) => readdirSync(folder).map((name) => join(folder, name)));
}

/** Where asdf and mise keep a tool, which each may know by another name. */
export const managedFolders = (asdf: string, mise = asdf): string[] => [
  join(process.env.ASDF_DATA_DIR ?? ".asdf", "installs", asdf),
  join(process.env.MISE_DATA_DIR ?? ".local/share/mise", "installs", mise),
];

/** A script for `managers`. It reads no config, since a repository's can run commands. */
export const installWithMise = (name: string): string =>
  `MISE_NO_CONFIG=1 MISE_USE_VERSIONS_HOST=0 MISE_NODE_COMPILE=0 MISE_DATA_DIR="$PWD/data" MISE_CACHE_DIR="$PWD/cache" mise install-into "${name}@$1" "$PWD/tool"`;

export const describeUnmet = (title: string, { range, source }: Pin): { needs: string } => ({
  needs: `${source} asks for ${title} ${range}, but another version is in use. Install that one`,
});

const environmentFor = (workspace: Workspace, tool: VersionedTool, installation: string): Environment => ({
  ...tool.variables?.(installation),
  ...prependPath(workspace, join(installation, "bin")),
});

/** Runs the tool in the sandbox, so that one which can't start there is never chosen. */
async function askVersion(workspace: Workspace, tool: VersionedTool, installation?: string) {
  const [program = "", ...args] = tool.command;
  const env = installation ? environmentFor(workspace, tool, installation) : {};
  const command = [installation ? join(installation, "bin", program) : program, ...args];
  const { exitCode, stdout, stderr } = await workspace.run(command, { env, seconds: 60 });
  return exitCode === 0 ? versionIn(stdout || stderr) : undefined;
}

const DOWNLOAD_SECONDS = 300;

const fits = ({ supported = "*" }: VersionedTool, version: string | undefined, range: string): boolean =>
  version !== undefined && !isOutsideRange(version, range) && !isOutsideRange(version, supported);

/**
 * What to ask a version manager for: the first release line or version in the range whose newest release meets it.
 * It has only digits and dots, so a repository can't name a URL, a path or a plugin.
 */
export function versionToDownload(tool: VersionedTool, range: string): string | undefined {
  const versions = range.match(/\d+(\.\d+){0,2}/g) ?? [];
  const newest = (version: string) => `${version}.999.999`.split(".").slice(0, 3).join(".");
  return versions
    .flatMap((version) => [tool.lineParts, 2, 3].map((parts) => version.split(".").slice(0, parts).join(".")))
    .find((version) => fits(tool, newest(version), range));
}

/** Has one of the user's version managers download a version into Forge's cache. Undefined if none can. */
async function download(workspace: Workspace, tool: VersionedTool, range: string): Promise<string | undefined> {
  const version = versionToDownload(tool, range);
  if (!version) return undefined;
  for (const script of tool.managers ?? []) {
    const fill = async (cwd: string) => {
      const options = { cwd, seconds: DOWNLOAD_SECONDS, sandbox: { network: "allowlist" } } as const;
      await runStep(workspace, ["bash", "-c", script, "bash", version], options);
    };
    try {
      const folder = await installTool(workspace, [script, version, process.platform, process.arch], fill);
      const installation = join(folder, "tool");
      if (fits(tool, await askVersion(workspace, tool, installation), range)) return installation;
    } catch (error) {
      if (!(error instanceof StepFailed || error instanceof Unavailable)) throw error;
    }
  }
  return undefined;
}

/** An installation must meet the pin, or else at least be of its release line. */
async function findInstallation(workspace: Workspace, tool: VersionedTool, pin: Pin): Promise<Found> {
  const line = /^[\d.]+$/.test(pin.range) ? pin.range.split(".").slice(0, tool.lineParts).join(".") : pin.range;
  const usual = await askVersion(workspace, tool);
  const newestFirst = tool
    .installations()
    .filter((folder) => existsSync(join(folder, "bin", tool.command[0] ?? "")))
    .map((folder) => ({ folder, named: folder.match(/(?<![\w.])v?(\d+\.\d+\.\d+)[^/]*(\/[a-z]+)?$/)?.[1] }))
    .sort((a, b) => (b.named ?? "").localeCompare(a.named ?? "", "en", { numeric: true }));
  for (const range of new Set([pin.range, line])) {
    const isExact = range === pin.range;
    if (usual && !isOutsideRange(usual, range)) return { isExact };
    for (const { folder, named } of newestFirst) {
      if (named && !fits(tool, named, range)) continue;
      const version = await askVersion(workspace, tool, folder);
      if (fits(tool, version, range)) return { installation: folder, isExact };
    }
    const installation = isExact ? await download(workspace, tool, range) : undefined;
    if (installation) return { installation, isExact };
  }
  return { isExact: false };
}

const found = new Map<string, Found>();

/**
 * Chooses or downloads a version that meets a pin. Failing that, the usual one stays, since it mostly works. The
 * choice is kept until `refresh`.
 */
export async function selectVersion(
  workspace: Workspace,
  tool: VersionedTool,
  pin: Pin | undefined,
  { refresh = false } = {},
): Promise<Selected> {
  if (!pin) return { env: {} };
  const key = JSON.stringify([workspace.checkout, tool.title, pin.range]);
  const choice = (refresh ? undefined : found.get(key)) ?? (await findInstallation(workspace, tool, pin));
  found.set(key, choice);
  const { installation, isExact } = choice;
  return {
    installation,
    env: installation ? environmentFor(workspace, tool, installation) : {},
    unmet: isExact ? undefined : describeUnmet(tool.title, pin),
  };
}

/** A workspace whose commands also get these variables. */
export const withVariables = (workspace: Workspace, env: Environment): Workspace => ({
  ...workspace,
  env: { ...workspace.env, ...env },
  run: (command, options) => workspace.run(command, { ...options, env: { ...env, ...options?.env } }),
});
