import { posix } from "node:path";
import type { Environment, Formatter, Linter, ProjectFiles, Workspace } from "forge-agent";
import { runStep } from "forge-agent/kit";
import {
  filesAbove,
  hasVersion,
  installTool,
  prependPath,
  readPinnedVersion,
  readPreCommit,
  readScripts,
  rewriteWith,
} from "#kit";

const GOLANGCI_CONFIG = /^\.golangci\.(ya?ml|toml|json)$/;
const NOT_THE_PROJECTS = /(^|\/)(testdata|vendor)\//;
/** The step of a GitHub workflow, up to its `version`. */
const GOLANGCI_ACTION = /golangci-lint-action@.*(?:\n(?!\s*- ).*){0,8}?\n\s+version:\s*["']?v?(latest|\d[\d.]*)/;

const isGoFile = (path: string) => path.endsWith(".go") && !NOT_THE_PROJECTS.test(path);

export const goFiles = (paths: readonly string[]): string[] => paths.filter(isGoFile);

/** The paths in `top` of golangci-lint's settings. */
export function golangciConfigs(project: ProjectFiles): string[] {
  const below = project.tree.paths.filter(
    (path) => GOLANGCI_CONFIG.test(posix.basename(path)) && !NOT_THE_PROJECTS.test(path),
  );
  return [...filesAbove(project, GOLANGCI_CONFIG), ...below.map((path) => posix.join(project.path, path))];
}

export async function linters(project: ProjectFiles): Promise<Linter[]> {
  const gofmt: Formatter = { name: "gofmt", select: goFiles, format: rewriteWith(["gofmt", "-w"]) };
  const gofumptVersion = await readToolVersion(project, "gofumpt");
  const gofumpt: Formatter = {
    name: "gofumpt",
    install: (workspace) => install(workspace, "gofumpt", "mvdan.cc/gofumpt", gofumptVersion),
    reads: isGoFile,
    select: goFiles,
    format: rewriteWith(["gofumpt", "-w"]),
  };
  const formatters = gofumptVersion ? [gofmt, gofumpt] : [gofmt];
  const [file] = golangciConfigs(project);
  if (!file) return formatters;

  const config = (await project.top.read(file)) ?? "";
  const golangci: Linter = {
    name: "golangci-lint",
    install: (workspace) => installGolangci(workspace, config),
    reads: isGoFile,
  };
  const itsFormatters: Formatter = { ...golangci, select: goFiles, format: rewriteWith(["golangci-lint", "fmt"]) };
  return [golangci, ...formatters, ...(/^\W*formatters\b/m.test(config) ? [itsFormatters] : [])];
}

/** From a module of tools, a pre-commit hook, or wherever else a tool's version is written. */
async function readToolVersion(project: ProjectFiles, tool: string): Promise<string | undefined> {
  const { tree } = project;
  const modules = tree.paths.filter((path) => path.endsWith(".mod") && !NOT_THE_PROJECTS.test(path));
  const text = (await tree.readAll(modules)).join("\n");
  const required = text.match(new RegExp(`/${tool}(?:/v\\d)? v(\\d\\S*)(.*)`));
  // golangci-lint brings gofumpt with it, which is not a choice of the project's.
  const isChosen = !required?.[2]?.includes("indirect") || new RegExp(`/${tool}\\s*$`, "m").test(text);
  const hook = (await readPreCommit(project)).find(({ repo }) => repo.replace(/\.git$/, "").endsWith(`/${tool}`));
  const ownFile = (await tree.read(`.${tool}-version`))?.match(/\d[\d.]*/)?.[0];
  return (isChosen ? required?.[1] : undefined) ?? ownFile ?? hook?.version ?? (await readPinnedVersion(project, tool));
}

async function installGolangci(workspace: Workspace, config: string): Promise<Environment | undefined> {
  const version =
    (await readToolVersion(workspace, "golangci-lint")) ?? (await readScripts(workspace)).match(GOLANGCI_ACTION)?.[1];
  const isSecondMajor = version === "latest" ? /^\W*version\W+2/m.test(config) : !version?.startsWith("1");
  const path = `github.com/golangci/golangci-lint${isSecondMajor ? "/v2" : ""}/cmd/golangci-lint`;
  return install(workspace, "golangci-lint", path, version);
}

async function install(
  workspace: Workspace,
  program: string,
  path: string,
  version?: string,
): Promise<Environment | undefined> {
  const exact = version === "latest" ? undefined : version;
  if (!version || (await hasVersion(workspace, program, exact))) return undefined;
  const module = `${path}@${exact ? `v${exact}` : version}`;
  // A linter reads only code that is no newer than the Go which built it.
  const { stdout: go } = await runStep(workspace, ["go", "env", "GOVERSION"]);
  const folder = await installTool(workspace, ["linter", module, go], (GOBIN) =>
    runStep(workspace, ["go", "install", module], { env: { GOBIN } }),
  );
  return prependPath(workspace, folder);
}
