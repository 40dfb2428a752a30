import { isDeepStrictEqual } from "node:util";
import type { CheckedFile, FindingInput } from "forge-agent";
import { isInTestData } from "#syntax";

export interface GateFiles {
  /** The names of Forge's config files, in whatever folder. */
  config: string[];
  backlog: string;
  /** Files and folders of the project's own plugins, from the top of the repository. */
  plugins: string[];
}

const CI =
  /^(\.(github|gitea|forgejo)\/(workflows|actions)|\.(ci|circleci|buildkite|woodpecker|teamcity|semaphore|azure-pipelines)|\.gitlab\/ci)\/|(^|\/)(Jenkinsfile[^/]*|[^/]*\.gitlab-ci\.ya?ml)$|^(\.(travis|drone|cirrus|woodpecker)|\.?appveyor|azure-pipelines[^/]*|bitbucket-pipelines|cloudbuild|buildspec)\.ya?ml$/;
const STUDIO = /(^|\/)(studio\/(models|(agents|profiles)\/[^/]+)\.ya?ml$|\.forge\/)/;

const isNamed = (path: string, name: string) => path === name || path.endsWith(`/${name}`);

/** Whether the whole file is Forge's config. Of a package.json, only one key is. */
export const isConfigFile = (path: string, config: readonly string[]): boolean =>
  STUDIO.test(path) || config.some((name) => name !== "package.json" && isNamed(path, name));

/** A broken file gives its text, which differs from any data. */
async function parseData(text: string | null): Promise<Record<string, unknown>> {
  const { parse } = await import("yaml");
  try {
    return Object(parse(text ?? "", { merge: true, logLevel: "error", maxAliasCount: 10_000 }));
  } catch {
    return { broken: text };
  }
}

/** Whether every epic of the base is still there as it was. */
async function onlyAddsEpics({ before, after }: CheckedFile): Promise<boolean> {
  const [old, now] = await Promise.all([parseData(before), parseData(after)]);
  const epicsOf = ({ epics }: typeof old): { id?: unknown }[] => (Array.isArray(epics) ? epics : []);
  const kept = new Map(epicsOf(now).map((epic) => [epic?.id, epic]));
  return !now.broken && epicsOf(old).every((epic) => isDeepStrictEqual(kept.get(epic?.id), epic));
}

async function altersForge(file: CheckedFile, { config, backlog, plugins }: GateFiles): Promise<boolean> {
  const { path, before, after, role } = file;
  if (plugins.some((plugin) => path === plugin || path.startsWith(`${plugin}/`))) return true;
  // A project among the tests' data has config too.
  if (role === "test" && isInTestData(path)) return false;
  if (isNamed(path.replace(/\.yml$/, ".yaml"), backlog)) return !(await onlyAddsEpics(file));
  if (!isNamed(path, "package.json")) return isConfigFile(path, config);
  if (![before, after].some((text) => text?.includes("forge"))) return false;
  const [old, now] = await Promise.all([parseData(before), parseData(after)]);
  return !isDeepStrictEqual(old.forge, now.forge);
}

export async function each(file: CheckedFile, options: GateFiles): Promise<{ findings: FindingInput[] } | undefined> {
  const report = (code: string, what: string): { findings: FindingInput[] } => {
    const message = `This alters ${what}, and no change may judge itself. Leave the file as it was, or have a person approve it.`;
    return { findings: [{ code, severity: "review", message, file: file.path, line: file.changedLines[0] }] };
  };
  if (CI.test(file.path)) return report("ci_changed", "what CI runs");
  return (await altersForge(file, options)) ? report("config_changed", "how Forge judges changes") : undefined;
}
