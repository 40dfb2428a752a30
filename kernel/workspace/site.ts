import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { PreparedSite } from "../contracts/isolation.js";
import type { Site, SiteRequest, SiteRunOptions } from "../contracts/site.js";
import { digest } from "../data.js";
import { readTree } from "../git/tree.js";
import type { Worktree } from "../git/worktrees.js";
import type { Host } from "../host/host.js";
import { sweepScratch } from "../journal/scratch.js";
import { anySignal } from "../process/deadline.js";
import { requireDiskSpace } from "../process/disk.js";
import type { Command } from "../process/run.js";
import { copyIgnoredFiles, freePort, minimalEnvironment } from "./environment.js";
import { findProjects } from "./projects.js";
import { createSandbox, widenSandbox } from "./sandbox.js";
import { detectToolchains, readBase } from "./toolchains.js";

/** Calls `work` with an isolated worktree, or with the folder that `root` names. Its processes end when `work` does. */
export async function withSite<T>(host: Host, request: SiteRequest, work: (site: Site) => Promise<T>): Promise<T> {
  if ("root" in request) {
    const notAWorktree = () => Promise.reject(new Error("Only a worktree has a tree"));
    const folder = {
      root: request.root,
      cache: join(host.cache.folder, "in-place"),
      snapshot: notAWorktree,
      modified: notAWorktree,
      listSubmoduleEdits: notAWorktree,
    };
    return openSite(host, folder, request, work);
  }

  const keep = host.toolchains.flatMap((toolchain) => toolchain.keep ?? []);
  return host.worktrees.use({ ...request, keep }, async (worktree) => {
    const copied = await copyIgnoredFiles(host, worktree.root);
    const folder = { ...worktree, snapshot: () => worktree.snapshot(copied) };
    return openSite(host, folder, request, (site) =>
      request.ready ? whenReady(host, site, worktree, request, work) : work(site),
    );
  });
}

/** Sets the projects up and starts the services. The files that this leaves don't count as the worker's. */
async function whenReady<T>(
  host: Host,
  site: Site,
  worktree: Worktree,
  request: Exclude<SiteRequest, { root: string }>,
  work: (site: Site) => Promise<T>,
): Promise<T> {
  const { linters, signal } = request;
  const workspaces = await host.use("workspace");
  const tree = await readTree(host.repository, request.tree ?? request.commit);
  const projects = await findProjects(host, [tree]);
  site.isSetUp = await workspaces.setUpSite(site, { projects, tree, linters, signal });
  await worktree.exclude("set-up");
  if (request.services === false) return work(site);
  return workspaces.withServices(site, signal, async () => {
    if (host.config.project.services.up) await worktree.exclude("services");
    return work(site);
  });
}

async function openSite<T>(
  host: Host,
  folder: Omit<Worktree, "exclude">,
  request: SiteRequest,
  work: (site: Site) => Promise<T>,
): Promise<T> {
  const isolation = await host.use(`isolation.${request.isolation ?? host.config.isolation}`);
  const id = randomUUID().slice(0, 8);
  const temp = await resolveTempFolder("root" in request ? id : folder.root);
  requireDiskSpace(dirname(temp));
  await rm(temp, { recursive: true, force: true });
  await mkdir(temp, { mode: 0o700 });
  await mkdir(folder.cache, { recursive: true });
  const inPlace = "root" in request;
  const base = await readBase(host);
  const own = inPlace ? [] : [await readTree(host.repository, request.tree ?? request.commit)];
  const toolchains = await detectToolchains(host, base && base.tree.id !== own[0]?.id ? [...own, base.tree] : own);
  const outsideEnv = {
    ...minimalEnvironment(host, toolchains),
    CI: "true",
    PORT: `${await freePort()}`,
    FORGE_RUN_ID: `forge-${id}`,
  };
  const closing = new AbortController();
  const plan = {
    purpose: inPlace ? undefined : request.purpose,
    root: folder.root,
    temp,
    env: { ...outsideEnv, TMPDIR: temp },
    sandbox: await createSandbox(host, [folder.root, folder.cache, temp], { inPlace }),
    toolchains,
    base,
    signal: request.signal,
    closed: closing.signal,
  };
  try {
    const prepared: PreparedSite = (await isolation.prepare?.(plan)) ?? plan;
    const { env, sandbox, reachServers = (start) => start() } = prepared;
    const run = async (command: Command, { sandbox: more, ...options }: SiteRunOptions = {}) => {
      const signal = anySignal(closing.signal, options.signal ?? request.signal);
      const joined = { cwd: folder.root, ...options, signal, env: { ...env, ...options.env } };
      const ran = await isolation.run(command, joined, widenSandbox(sandbox, more));
      if (ran.exitCode !== 0) requireDiskSpace(...[folder.root, temp].filter(existsSync));
      return ran;
    };
    return await work({ ...folder, temp, env, outsideEnv, sandbox, run, reachServers, closed: closing.signal });
  } finally {
    closing.abort(new Error("The worktree was closed"));
    await removeTemp(temp);
  }
}

/** A socket's path has at most 104 bytes, and tools add about 50 of their own to TMPDIR. That of macOS is too long. */
const LONGEST_TEMP_ROOT = 32;

/** A worktree's is always the same, so a crash leaves one at most. */
async function resolveTempFolder(key: string): Promise<string> {
  const usual = await realpath(tmpdir());
  const root = Buffer.byteLength(usual) > LONGEST_TEMP_ROOT ? await realpath("/tmp") : usual;
  return join(root, `forge-${digest(key).slice(0, 10)}`);
}

/** What can't be removed stops nothing. */
const removeTemp = (temp: string) => rm(temp, { recursive: true, force: true, maxRetries: 3 }).catch(() => {});

/** Clears up after processes that were killed: pins their workers' files, and removes their temp folders. */
export async function cleanUpSites(
  host: Host,
  { removeWorktrees = false } = {},
): Promise<{ removed: number; busy: number }> {
  await sweepScratch(host.cache.folder);
  const { idle, busy } = await host.worktrees.eachIdle(async (checkout) => {
    await removeTemp(await resolveTempFolder(checkout.root));
    if (removeWorktrees) await checkout.remove();
  });
  return { removed: removeWorktrees ? idle : 0, busy };
}
