import { existsSync } from "node:fs";
import { appendFile, cp, mkdir, mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { cacheFolderOf, deepMerge, digest, git, Repository, type Session, yamlNames } from "forge-agent";
import { builtins } from "../../plugins/builtins.js";
import { openSession } from "../cli/call.js";

const BRANCH = "main";
/** What Forge reads from a project's home, besides the config. */
export const AGENT_FILES = [...yamlNames("studio/models.yaml"), "studio/agents", "studio/profiles"];
/** They would carry a task beyond its own repository, or drive the user's own program. Their settings stay valid. */
const OUTWARD_PLUGINS = ["pull-request", "notify", "temporal", "playtester"];
const INWARD_BUILTINS = builtins.map((plugin) =>
  OUTWARD_PLUGINS.includes(plugin.name) ? { ...plugin, apply() {} } : plugin,
);

/** The user's config describes their own project. None of that holds for a task. */
const NOT_THEIR_PROJECT = {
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

export interface ArenaPlan {
  /** Puts the task's files into an empty repository, and gives their commit. */
  seed(repository: Repository): Promise<string>;
  overrides?: object;
  /** The answers: no sandboxed command may read these paths. Absent where no command will run. */
  hidden?: string[];
  /** Takes the prompts and models of this folder in place of the user's, and no config but `overrides`. */
  agentFrom?: string;
  /** Leaves the repository, with its journal. */
  keep?: boolean;
}

/** Lends a throwaway repository that holds one task, with Forge opened on it as the user has set it up. */
export function inArena<T>(
  user: Session,
  plan: ArenaPlan,
  work: (session: Session, base: string) => Promise<T>,
): Promise<T> {
  const { forge, project } = user;
  // The keys in the user's .env reach the task without being written anywhere.
  Object.assign(process.env, forge.env);
  return inEmptyFolder(user, plan.keep, async (root) => {
    const repository = await createRepository(root);
    const base = await plan.seed(repository);
    await repository.git(["reset", "--quiet", "--hard", base]);
    const home = plan.agentFrom ?? project.home;
    for (const path of AGENT_FILES.filter((one) => existsSync(join(home, one)))) {
      await cp(join(home, path), join(root, path), { recursive: true, dereference: true });
      await ignore(repository, [`/${path}`]);
    }
    const theirs = plan.agentFrom ? {} : await settledChoicesOf(user);
    const session = await openSession({
      cwd: root,
      builtins: INWARD_BUILTINS,
      configRoot: plan.agentFrom ? null : home,
      overrides: deepMerge({ ...NOT_THEIR_PROJECT, ...theirs }, plan.overrides) as object,
    });
    try {
      const own = [join(project.home, ".env"), join(project.root, ".env"), forge.stateFolder];
      if (plan.hidden) await hide(session, [...plan.hidden, ...own]);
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

/** What a flag set, and what the task's young repository would otherwise decide anew. */
const settledChoicesOf = async ({ forge }: Session) => ({
  isolation: forge.config.isolation,
  profile: forge.has("profile") ? (await forge.use("profile")).name : undefined,
});

/** A folder that isn't kept has a numbered name, so that the next run clears away what a killed one left. */
async function inEmptyFolder<T>(user: Session, keep = false, work: (root: string) => Promise<T>): Promise<T> {
  const { folder, locks } = user.forge.cache;
  const temp = await realpath(tmpdir());
  for (let slot = 0; ; slot++) {
    const release = locks.tryTake(`arena ${slot}`);
    if (!release) continue;
    const root = keep
      ? await mkdtemp(join(temp, "forge-kept-"))
      : join(temp, `forge-arena-${digest([folder, slot]).slice(0, 12)}`);
    const clear = async () => {
      for (const path of [cacheFolderOf(join(root, ".git")), ...(keep ? [] : [root])])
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
  // The user's own hooks, signing key and line endings have no part in a task.
  await appendFile(join(cwd, ".git/config"), "[core]\nhooksPath=/dev/null\nautocrlf=false\n[commit]\ngpgSign=false\n");
  return Repository.open(cwd);
}

async function hide({ forge }: Session, paths: string[]): Promise<void> {
  const service = `isolation.${forge.config.isolation}` as const;
  const isolation = await forge.use(service);
  forge.provide(service, () => ({
    name: isolation.name,
    prepare: isolation.prepare?.bind(isolation),
    run: (command, options, sandbox) =>
      isolation.run(command, options, { ...sandbox, hidden: [...sandbox.hidden, ...paths] }),
  }));
}
