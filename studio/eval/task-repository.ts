import { existsSync } from "node:fs";
import { appendFile, cp, mkdir, mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Repository } from "forge-agent";
import { deepMerge, yamlNames } from "#config";
import type { Session } from "#internal";
import { cacheFolderOf, digest, git } from "#kernel";
import { resolveWorkFolder } from "#shared";
import { builtins } from "../../plugins/builtins.js";
import { openSession } from "../cli/call.js";

const BRANCH = "main";
/** What Forge reads from a project's home, besides the config. */
export const AGENT_FILES = [...yamlNames("studio/models.yaml"), "studio/agents", "studio/profiles"];
/** These would act outside the task's repository. They load as no-ops, so that their settings stay valid. */
const SIDE_EFFECT_PLUGINS = ["pull-request", "notify", "temporal", "playtester"];
const TASK_BUILTINS = builtins.map((plugin) =>
  SIDE_EFFECT_PLUGINS.includes(plugin.name) ? { ...plugin, apply() {} } : plugin,
);

/** Clears the settings that describe the user's own project. */
const PROJECT_RESET = {
  project: {
    language: "",
    target: BRANCH,
    commands: { setup: "", build: "", test: "", lint: "", format: "" },
    services: { up: "", ready: "", down: "" },
    copy: [],
    generated: [],
    parts: [],
  },
  verification: { steps: [] },
  approval: { mode: "auto" },
};

export interface TaskSetup {
  /** Adds the task's files to an empty repository, and returns their commit. */
  seed(repository: Repository): Promise<string>;
  overrides?: object;
  /** Paths that hold the answers, to hide from the sandbox. Leave it out if no command will run. */
  hidden?: string[];
  /** Uses this folder's prompts and models instead of the user's, and no config except `overrides`. */
  agentFrom?: string;
  /** Keeps the repository and its journal afterwards. */
  keep?: boolean;
}

/** Runs `work` in a temporary repository that holds one task, with Forge opened under the user's config. */
export function withTaskRepository<T>(
  user: Session,
  setup: TaskSetup,
  work: (session: Session, base: string) => Promise<T>,
): Promise<T> {
  const { forge, project } = user;
  // The keys in the user's .env reach the task without being written anywhere.
  Object.assign(process.env, forge.env);
  return withEmptyFolder(user, setup.keep, async (root) => {
    const repository = await createRepository(root);
    const base = await setup.seed(repository);
    await repository.git(["reset", "--quiet", "--hard", base]);
    const home = setup.agentFrom ?? project.home;
    for (const path of AGENT_FILES.filter((one) => existsSync(join(home, one)))) {
      await cp(join(home, path), join(root, path), { recursive: true, dereference: true });
      await ignore(repository, [`/${path}`]);
    }
    const inherited = setup.agentFrom ? {} : await readResolvedSettings(user);
    const session = await openSession({
      cwd: root,
      builtins: TASK_BUILTINS,
      configRoot: setup.agentFrom ? null : home,
      overrides: deepMerge({ ...PROJECT_RESET, ...inherited }, setup.overrides) as object,
    });
    try {
      const own = [join(project.home, ".env"), join(project.root, ".env"), forge.stateFolder];
      if (setup.hidden) await hideFromSandbox(session, [...setup.hidden, ...own]);
      return await work(session, base);
    } finally {
      await session.close();
    }
  });
}

export const ignore = ({ gitDir }: Repository, patterns: readonly string[]): Promise<void> =>
  appendFile(join(gitDir, "info/exclude"), patterns.map((pattern) => `${pattern}\n`).join(""));

/** Commits all that the folder holds. */
export async function commitFolder(repository: Repository, message: string): Promise<string> {
  await repository.git(["add", "--all", "--force"]);
  return repository.commit(await repository.git(["write-tree"]), [], message);
}

/** Settings that came from a flag or from detection, which a new repository would resolve differently. */
const readResolvedSettings = async ({ forge }: Session) => ({
  isolation: forge.config.isolation,
  profile: forge.has("profile") ? (await forge.use("profile")).name : undefined,
});

/** A temporary folder has a predictable name, so that the next run removes what a killed run left. */
async function withEmptyFolder<T>(user: Session, keep = false, work: (root: string) => Promise<T>): Promise<T> {
  const { folder, locks } = user.forge.cache;
  const temp = await realpath(tmpdir());
  for (let slot = 0; ; slot++) {
    const release = locks.tryTake(`arena ${slot}`);
    if (!release) continue;
    const root = keep
      ? await mkdtemp(join(temp, "forge-kept-"))
      : join(temp, `forge-arena-${digest([folder, slot]).slice(0, 12)}`);
    const clear = async () => {
      const cache = cacheFolderOf(join(root, ".git"));
      for (const path of [cache, resolveWorkFolder(cache), ...(keep ? [] : [root])])
        await rm(path, { recursive: true, force: true, maxRetries: 3 });
    };
    try {
      await clear();
      if (!keep) await mkdir(root, { mode: 0o700 });
      return await work(root);
    } finally {
      await clear().finally(release);
    }
  }
}

async function createRepository(cwd: string): Promise<Repository> {
  await git(["init", "--quiet", "--template=", "--initial-branch", BRANCH], { cwd });
  await mkdir(join(cwd, ".git/info"));
  // Keep the user's hooks, signing key and line endings out of the task.
  await appendFile(join(cwd, ".git/config"), "[core]\nhooksPath=/dev/null\nautocrlf=false\n[commit]\ngpgSign=false\n");
  return Repository.open(cwd);
}

async function hideFromSandbox({ forge }: Session, paths: string[]): Promise<void> {
  const service = `isolation.${forge.config.isolation}` as const;
  const isolation = await forge.use(service);
  forge.provide(service, () => ({
    name: isolation.name,
    prepare: isolation.prepare?.bind(isolation),
    run: (command, options, sandbox) =>
      isolation.run(command, options, { ...sandbox, hidden: [...sandbox.hidden, ...paths] }),
  }));
}
