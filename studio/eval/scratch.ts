import { existsSync } from "node:fs";
import { cp, mkdir, mkdtemp, realpath, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { cacheFolderOf, git, Repository, type Session } from "forge-agent";
import { openSession } from "../cli/call.js";

/** The agent under measure: a config, and the folder whose `studio/` and plugins go with it. */
export interface Setup {
  home: string;
  config: object;
}

const STUDIO = ["studio/agents", "studio/models.yaml", "studio/profiles"];
/** They would carry a scenario beyond its own repository, or drive the user's own program. */
const OUTWARD_PLUGINS = ["pull-request", "notify", "temporal", "playtester"];

/** The user's config, less what describes their project or delivers its changes. */
export async function setupOf({ forge, project }: Session): Promise<Setup> {
  const { env, sandbox } = forge.config.project;
  const beside = (use: string) => resolve(dirname(project.configFile ?? project.home), use);
  const plugins = forge.config.plugins
    .map((entry) => (typeof entry === "string" ? { use: entry } : entry))
    .map((entry) => {
      const isBeside = entry.use.startsWith(".") && !existsSync(resolve(project.home, entry.use));
      return isBeside && existsSync(beside(entry.use)) ? { ...entry, use: beside(entry.use) } : entry;
    });
  const commands = { setup: "", build: "", test: "", lint: "", format: "" };
  const services = { up: "", ready: "", down: "" };
  const config = {
    ...forge.config,
    // Stated in full, so that no profile fills them in again.
    project: { language: "typescript", target: "main", commands, services, parts: [], copy: [], env, sandbox },
    verification: { steps: [] },
    approval: { mode: "auto" },
    plugins,
    disable: [...new Set([...forge.config.disable, ...OUTWARD_PLUGINS])],
    profile: forge.has("profile") ? (await forge.use("profile")).name : undefined,
  };
  return { home: project.home, config };
}

/** Opens Forge under `setup`, in a new repository that holds `files`. */
export async function withScratch<T>(
  { home, config }: Setup,
  { files, maxUsd, keep }: { files: Record<string, string>; maxUsd: number; keep?: boolean },
  work: (session: Session) => Promise<T>,
): Promise<T> {
  const cwd = await realpath(await mkdtemp(join(tmpdir(), "forge-scenario-")));
  try {
    await commitProject(cwd, files);
    for (const path of STUDIO)
      if (existsSync(join(home, path)))
        await cp(join(home, path), join(cwd, path), { recursive: true, dereference: true });
    const configFile = join(cwd, ".git/forge.json");
    await writeFile(configFile, JSON.stringify(config));
    const session = await openSession({
      cwd,
      configFile,
      configRoot: home,
      overrides: { budget: { max_usd: maxUsd } },
    });
    return await work(session).finally(() => session.close());
  } finally {
    for (const folder of keep ? [] : [cacheFolderOf(join(cwd, ".git")), cwd])
      await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

async function commitProject(cwd: string, files: Record<string, string>): Promise<void> {
  await git(["init", "--quiet", "--initial-branch=main", "--template="], { cwd });
  // The user's own hooks and signing key have no part in it.
  await git(["config", "core.hooksPath", "/dev/null"], { cwd });
  await git(["config", "commit.gpgSign", "false"], { cwd });
  for (const [path, text] of Object.entries({ ...files, ".git/info/exclude": "/studio/\n" })) {
    await mkdir(dirname(join(cwd, path)), { recursive: true });
    await writeFile(join(cwd, path), text);
  }
  const repository = await Repository.open(cwd);
  await repository.git(["add", "--all", "--force"]);
  await repository.git(["commit", "--quiet", "--allow-empty", "--message=Start"], {
    env: await repository.identityEnvironment(),
  });
}
