import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import {
  type Command,
  type Forge,
  type PreparedSite,
  readTree,
  type Site,
  type SitePlan,
  type SiteRunOptions,
} from "forge-agent";
import { anySignal, makeScratch, requireDiskSpace, type SiteRequest, type TrustedSiteRequest } from "#kernel";
import { freePort } from "#shared";
import { withServices } from "../services.js";
import { setUpSite } from "../set-up-site.js";
import { joinObjectFolders } from "../worktrees/pack.js";
import { openWorktrees, type Worktree } from "../worktrees/worktrees.js";
import { copyIgnoredFiles } from "./copy-files.js";
import { minimalEnvironment } from "./environment.js";
import { provideInPlaceObjects } from "./in-place-objects.js";
import { createSandbox, widenSandbox } from "./sandbox.js";
import { makeTempFolder, removeTemp } from "./temp-folder.js";
import { detectToolchains, readBase } from "./toolchains.js";

/** Calls `work` with an isolated worktree, or with the folder that `root` names. Its processes end when `work` does. */
export async function withSite<T>(
  forge: Forge,
  request: TrustedSiteRequest,
  work: (site: Site) => Promise<T>,
): Promise<T> {
  if ("root" in request) {
    const notAWorktree = () => Promise.reject(new Error("Only a worktree has a tree"));
    const scratch = await makeScratch(forge.cache.folder);
    try {
      const folder = {
        root: request.root,
        cache: join(forge.cache.folder, "in-place"),
        objectFolders: await provideInPlaceObjects(forge, request.root, join(scratch, "objects")),
        snapshot: notAWorktree,
        modified: notAWorktree,
        listSubmoduleEdits: notAWorktree,
      };
      return await openSite(forge, folder, request, work);
    } finally {
      await removeTemp(scratch);
    }
  }

  const keep = forge.toolchains.flatMap((toolchain) => toolchain.keep ?? []);
  return openWorktrees(forge).use({ ...request, keep }, async (worktree) => {
    worktree.withhold(await copyIgnoredFiles(forge, worktree.root));
    return openSite(forge, worktree, request, (site) =>
      request.ready ? whenReady(forge, site, worktree, request, work) : work(site),
    );
  });
}

/** Sets the projects up and starts the services. The files that this leaves don't count as the worker's. */
async function whenReady<T>(
  forge: Forge,
  site: Site,
  worktree: Worktree,
  request: Exclude<SiteRequest, { root: string }>,
  work: (site: Site) => Promise<T>,
): Promise<T> {
  const { linters, signal } = request;
  const tree = await readTree(forge.repository, request.tree ?? request.commit);
  const projects = await forge.listProjects({ commit: request.commit, tree: tree.id, signal });
  site.isSetUp = await setUpSite(forge, site, { projects, tree, linters, signal });
  await worktree.exclude("set-up");
  if (request.services === false) return work(site);
  return withServices(forge, site, signal, async () => {
    if (forge.config.project.services.up) await worktree.exclude("services");
    return work(site);
  });
}

/** Gives a folder its temp folder, variables and sandbox, and calls `work`. */
async function openSite<T>(
  forge: Forge,
  { objectFolders, ...folder }: Omit<Worktree, "withhold" | "exclude">,
  request: TrustedSiteRequest,
  work: (site: Site) => Promise<T>,
): Promise<T> {
  const isolation = await forge.use(`isolation.${request.isolation ?? forge.config.isolation}`);
  const inPlace = "root" in request;
  const id = randomUUID().slice(0, 8);
  const temp = await makeTempFolder(inPlace ? id : folder.root);
  await mkdir(folder.cache, { recursive: true });

  const base = await readBase(forge, request.base);
  const trees = inPlace ? [] : [await readTree(forge.repository, request.tree ?? request.commit)];
  if (base && base.tree.id !== trees[0]?.id) trees.push(base.tree);
  const toolchains = await detectToolchains(forge, trees);
  const outsideEnv = {
    ...minimalEnvironment(forge, toolchains),
    CI: "true",
    PORT: `${await freePort()}`,
    FORGE_RUN_ID: `forge-${id}`,
  };
  // Where the user's own objects stay writable, `git gc` would delete each one that the borrowed folders hold too.
  const isBorrowing = inPlace && objectFolders.length > 0 && isolation.prepare !== undefined;
  const gitEnv = isBorrowing ? { GIT_ALTERNATE_OBJECT_DIRECTORIES: joinObjectFolders(objectFolders) } : undefined;
  const closing = new AbortController();
  const plan: SitePlan = {
    purpose: inPlace ? undefined : request.purpose,
    root: folder.root,
    temp,
    env: { ...outsideEnv, ...gitEnv, TMPDIR: temp },
    sandbox: await createSandbox(forge, [folder.root, folder.cache, temp], { inPlace, objectFolders }),
    toolchains,
    base,
    signal: request.signal,
    closed: closing.signal,
  };

  try {
    const prepared: PreparedSite = (await isolation.prepare?.(plan)) ?? plan;
    const { env, sandbox, reachServers = (start) => start() } = prepared;
    const run = async (command: Command, { sandbox: extra, ...options }: SiteRunOptions = {}) => {
      const signal = anySignal(closing.signal, options.signal ?? request.signal);
      const runOptions = { cwd: folder.root, ...options, signal, env: { ...env, ...options.env } };
      const result = await isolation.run(command, runOptions, widenSandbox(sandbox, extra));
      // A failure on a full disk must not be blamed on the change.
      if (result.exitCode !== 0) requireDiskSpace(...[folder.root, temp].filter(existsSync));
      return result;
    };
    return await work({ ...folder, temp, env, outsideEnv, sandbox, run, reachServers, closed: closing.signal });
  } finally {
    closing.abort(new Error("The worktree was closed"));
    await removeTemp(temp);
  }
}
