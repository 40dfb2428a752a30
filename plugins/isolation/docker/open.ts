import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import type Docker from "dockerode";
import { argvOf, clip, type Forge, type Isolation, makeScratch, messageOf, UsageError } from "forge-agent";
import { Commons } from "../commons.js";
import { isWithin } from "../paths.js";
import { secretFilesOf } from "../secret-files.js";
import { removeOrphans, runIn, startIdle } from "./container.js";
import { layoutOf } from "./layout.js";
import { Loan, NOBODY } from "./loan.js";
import { DOCKER, workerImage } from "./settings.js";

const USUAL_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

/** One container for each command, since each has a sandbox of its own. */
export async function openContainers(forge: Forge): Promise<Isolation> {
  const { docker, hardened } = await forge.use("docker");
  const name = workerImage(forge.config);
  const image = await docker
    .getImage(name)
    .inspect()
    .catch(() => {
      throw new UsageError(
        `Docker has no image ${name}. Build it with \`forge image build\`, pull it, or name another in worker_image.`,
      );
    });
  await removeOrphans(docker);

  const loan = process.getuid?.() === 0 ? new Loan() : undefined;
  forge.onClose(() => loan?.takeBack());
  const User = loan ? `${NOBODY}:${NOBODY}` : `${process.getuid?.()}:${process.getgid?.()}`;
  const start = (more: Docker.HostConfig) =>
    startIdle(docker, { Image: image.Id, User, HostConfig: { ...hardened, ...more } });
  const given = {
    cacheFolder: join(forge.cache.folder, "docker"),
    secrets: await secretFilesOf(forge),
    imagePath: image.Config.Env?.find((pair) => pair.startsWith("PATH="))?.slice("PATH=".length) ?? USUAL_PATH,
    isOwner: !loan,
  };
  // The image may need what the user mounts, even to start a shell.
  const always = forge.config.project.sandbox.read.filter((path) => path.startsWith("/"));
  const commons = new Commons(async (closed) => {
    const { Mounts } = layoutOf(
      { writable: [], readable: always, hidden: [], network: false },
      {},
      { ...given, caches: [] },
    );
    const { container, remove } = await start({ Mounts, NetworkMode: "none" });
    if (closed.aborted) await remove();
    closed.addEventListener("abort", remove);
    return `container:${container.id}`;
  });

  const run: Isolation["run"] = async (command, options, sandbox) => {
    options.signal?.throwIfAborted();
    const env = options.env ?? {};
    const caches = forge.toolchains.flatMap((toolchain) => toolchain.caches?.(env) ?? []);
    const { Env, Mounts, Tmpfs } = layoutOf(sandbox, env, { ...given, caches });
    const isForges = (path: string) => path === env.TMPDIR || isWithin(forge.cache.folder, path);
    await loan?.lend(
      Mounts.filter(({ ReadOnly, Source }) => !ReadOnly && isForges(Source)).map(({ Source }) => Source),
    );
    const holder = await commons.of(options);
    const idle = await start({
      Mounts,
      Tmpfs,
      NetworkMode: sandbox.network ? forge.setting(DOCKER).network : (holder ?? "none"),
      ...(holder && options.lingerUntil && { PidMode: holder, Init: false }),
    });
    return runIn(idle, argvOf(command), Env, options);
  };

  await checkMounts(run, forge.cache.folder, always, name);
  return { name: "docker", run };
}

/** A remote or rootless engine, or a folder that Docker Desktop doesn't share, would lose a worker's files. */
async function checkMounts(run: Isolation["run"], cache: string, readable: string[], image: string): Promise<void> {
  const folder = await makeScratch(cache);
  try {
    const sandbox = { writable: [folder], readable, hidden: [], network: false };
    const said = await run(": > written", { cwd: folder, seconds: 120 }, sandbox).then(
      ({ output }) => output,
      messageOf,
    );
    if (existsSync(join(folder, "written"))) return;
    throw new UsageError(
      `A container of ${image} could not write to ${cache} (${clip(said.trim(), 400)}). Forge needs an image with /bin/sh, and an engine on this machine that shares that folder and keeps user ids. Or set \`isolation: os\`.`,
    );
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
