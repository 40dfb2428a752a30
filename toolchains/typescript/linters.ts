import { existsSync } from "node:fs";
import { delimiter, join, posix } from "node:path";
import type { Environment, Formatter, Linter, ProjectFiles, Workspace } from "forge-agent";
import { runStep } from "forge-agent/kit";
import {
  filesAbove,
  installTool,
  type PreCommitHook,
  prependPath,
  readPinnedVersion,
  readPreCommit,
  rewriteWith,
} from "#kit";
import { dependenciesOf, type Manifest, readPackages } from "./packages.js";
import { SOURCE } from "./roles.js";

interface Tool {
  name: string;
  package?: string;
  /** The file, or the field of package.json, by which a project chooses it. Without these, depending on it does. */
  config?: RegExp;
  field?: string;
  lint?: string;
  format?: string;
}

const BIOME = "--no-errors-on-unmatched --files-ignore-unknown=true";
const BIOME_CHECK = `${BIOME} --max-diagnostics=none --diagnostic-level=error`;
const BIOME_CONFIG = /^\.?biome\.jsonc?$/;
const TOOLS: Tool[] = [
  {
    name: "biome",
    package: "@biomejs/biome",
    config: BIOME_CONFIG,
    lint: `biome lint ${BIOME_CHECK}`,
    format: `biome format ${BIOME_CHECK}`,
  },
  { name: "xo", lint: "xo" },
  { name: "standard", lint: "standard" },
  { name: "eslint", config: /^(eslint\.config\.|\.eslintrc)/, field: "eslintConfig", lint: "eslint --quiet" },
  { name: "oxlint", config: /^\.oxlintrc/, lint: "oxlint --quiet --format=unix" },
  { name: "prettier", config: /^(prettier\.config\.|\.prettierrc)/, field: "prettier", format: "prettier --check" },
];

const OTHER_FORMATS = /\.(jsonc?|md|mdx|ya?ml|css|scss|less|html|vue|svelte|astro|graphql)$/;
/** The base's copies of these decide the style, so the worker's are never laid over them. */
const SETTINGS = /^(package\.(json|yaml)|\.?biome\.jsonc?|prettier\.config\..*|\.prettierrc.*)$/;

export const isInstalled = ({ dir }: Workspace, name: string): boolean =>
  existsSync(join(dir, "node_modules/.bin", name));

const hookFor = (hooks: PreCommitHook[], { name }: Tool) => hooks.find(({ id }) => id.split("-")[0] === name);
const dependsOn = (manifest: Manifest, tool: Tool) => (tool.package ?? tool.name) in dependenciesOf(manifest);

/** The tool that the project has chosen for a step. If several have settings, one that it depends on comes first. */
export async function findChosenTool(project: ProjectFiles, step: "lint" | "format"): Promise<Tool | undefined> {
  const [{ manifest }] = await readPackages(project.tree);
  const hooks = await readPreCommit(project);
  const isConfigured = (tool: Tool) =>
    tool.config
      ? (tool.field ?? "") in manifest || filesAbove(project, tool.config).length > 0
      : dependsOn(manifest, tool);
  const configured = TOOLS.filter((tool) => tool[step] && isConfigured(tool));
  const provided = configured.filter((tool) => dependsOn(manifest, tool) || hookFor(hooks, tool));
  const [first, second] = provided.length > 0 ? provided : configured;
  // Biome often only lints, beside Prettier.
  const formatsToo = /"formatter"\s*:\s*\{(?![^{}]*"enabled"\s*:\s*false)/;
  return step === "format" && second && !formatsToo.test(await biomeConfig(project)) ? second : first;
}

async function biomeConfig(project: ProjectFiles): Promise<string> {
  const [file] = filesAbove(project, BIOME_CONFIG);
  return (file && (await project.top.read(file))) || "";
}

export async function linters(project: ProjectFiles): Promise<Linter[]> {
  const [{ manifest }] = await readPackages(project.tree);
  const hooks = await readPreCommit(project);
  const linter = (tool: Tool): Linter => ({
    name: tool.name,
    install: (workspace) => install(workspace, tool, hookFor(hooks, tool)),
  });
  const lints = await findChosenTool(project, "lint");
  const chosen = await findChosenTool(project, "format");
  // Prettier needs no settings.
  const formats = chosen ?? TOOLS.find((tool) => tool.format && (dependsOn(manifest, tool) || hookFor(hooks, tool)));
  if (!formats) return lints ? [linter(lints)] : [];

  const hook = hookFor(hooks, formats);
  const sortsImports = /\bbiome[ -](ci|check)\b/.test(JSON.stringify([manifest.scripts, project.commands, hook?.id]));
  const biome = `biome ${sortsImports ? "check --linter-enabled=false" : "format"} --write ${BIOME}`.split(" ");
  const command = formats.name === "biome" ? biome : ["prettier", "--write", ...(hook?.args ?? [])];
  const formatter = (kind: RegExp, unconfirmed: boolean): Formatter => ({
    ...linter(formats),
    unconfirmed,
    select: (paths) =>
      (hook?.select(paths) ?? paths).filter((path) => kind.test(path) && !SETTINGS.test(posix.basename(path))),
    format: rewriteWith(command),
  });
  // Many projects format their code, and not their Markdown or YAML.
  return [...(lints ? [linter(lints)] : []), formatter(SOURCE, !chosen && !hook), formatter(OTHER_FORMATS, true)];
}

/** Set-up has installed what package.json lists. This is for a tool that is pinned elsewhere. */
async function install(workspace: Workspace, tool: Tool, hook?: PreCommitHook): Promise<Environment | undefined> {
  if (isInstalled(workspace, tool.name)) return undefined;
  const name = tool.package ?? tool.name;
  const extras = hook?.dependencies ?? [];
  const version = await readToolVersion(workspace, tool, hook);
  const isAmongExtras = extras.some((extra) => extra.startsWith(`${name}@`));
  if (!version && !isAmongExtras) return undefined;
  const packages = isAmongExtras ? extras : [`${name}@${version}`, ...extras];
  const flags = ["--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error", "--fetch-retries=0"];
  const folder = await installTool(workspace, ["linter", process.platform, process.arch, packages], (prefix) =>
    runStep(workspace, ["npm", "install", "--prefix", prefix, ...flags, "--", ...packages]),
  );
  const modules = join(folder, "node_modules");
  const NODE_PATH = [modules, workspace.env.NODE_PATH ?? []].flat().join(delimiter);
  // A config that requires a plugin finds it there, as it does under pre-commit.
  return { ...prependPath(workspace, join(modules, ".bin")), ...(packages.length > 1 && { NODE_PATH }) };
}

async function readToolVersion(workspace: Workspace, tool: Tool, hook?: PreCommitHook): Promise<string | undefined> {
  const isBiome = tool.name === "biome";
  // The releases of Biome's hook follow Biome's only since version 2.
  const ofHook = isBiome && hook?.version?.startsWith("0.") ? undefined : hook?.version;
  const [{ manifest }] = await readPackages(workspace.tree);
  const ofScript = JSON.stringify(manifest.scripts ?? {}).match(`${tool.name}@(\\d[\\d.]*)`)?.[1];
  const ofSchema = isBiome ? (await biomeConfig(workspace)).match(/\/schemas\/(\d[\d.]*)\//)?.[1] : undefined;
  return ofHook ?? ofScript ?? (await readPinnedVersion(workspace, tool.name)) ?? ofSchema;
}
