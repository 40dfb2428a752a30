import { existsSync } from "node:fs";
import { appendFile, cp, mkdir, mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { cacheFolderOf, git, layered, Repository, type Session } from "forge-agent";
import { openSession } from "../cli/call.js";

const BRANCH = "main";
/** What Forge reads from a project's home, besides the config. */
const AGENT_FILES = ["studio/models.yaml", "studio/agents", "studio/profiles"];

/** The user's config describes their own project, and where its changes go. None of that holds for a task. */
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
  approval: { mode: "auto" },
  delivery: "local",
  notify: "",
};

export interface ArenaPlan {
  /** Puts the task's files into an empty repository, and gives their commit. */
  seed(repository: Repository): Promise<string>;
  overrides?: object;
  /** Paths that no sandboxed command may read. */
  hidden: string[];
  /** Called with the repository's folder, which then stays. */
  keep?(folder: string): void;
}

/** Lends a throwaway repository that holds one task, with Forge opened on it under the user's config. */
export async function inArena<T>(
  user: Session,
  plan: ArenaPlan,
  work: (session: Session, base: string) => Promise<T>,
): Promise<T> {
  const root = await realpath(await mkdtemp(join(tmpdir(), "forge-bench-")));
  let session: Session | undefined;
  try {
    await git(["init", "--quiet", "--template=", "--initial-branch", BRANCH], { cwd: root });
    const repository = await Repository.open(root);
    await mkdir(join(repository.gitDir, "info"));
    const base = await plan.seed(repository);
    await repository.git(["reset", "--quiet", "--hard", base]);
    const { home } = user.project;
    for (const path of AGENT_FILES.filter((one) => existsSync(join(home, one)))) {
      await cp(join(home, path), join(root, path), { recursive: true, dereference: true });
      await ignore(repository, [`/${path}`]);
    }
    const overrides = layered(NOT_THEIR_PROJECT, plan.overrides) as object;
    session = await openSession({ cwd: root, configRoot: home, overrides });
    await hide(session, [...plan.hidden, join(home, ".env"), join(user.project.root, ".env")]);
    return await work(session, base);
  } finally {
    await session?.close();
    const doomed = [cacheFolderOf(join(root, ".git")), ...(plan.keep ? [] : [root])];
    for (const folder of doomed) await rm(folder, { recursive: true, force: true, maxRetries: 3 });
    plan.keep?.(root);
  }
}

export const ignore = ({ gitDir }: Repository, patterns: readonly string[]): Promise<void> =>
  appendFile(join(gitDir, "info/exclude"), patterns.map((pattern) => `${pattern}\n`).join(""));

async function hide({ forge }: Session, paths: string[]): Promise<void> {
  const service = `isolation.${forge.config.isolation}` as const;
  const isolation = await forge.use(service);
  forge.provide(service, () => ({
    name: isolation.name,
    run: (command, options, sandbox) =>
      isolation.run(command, options, { ...sandbox, hidden: [...sandbox.hidden, ...paths] }),
  }));
}
