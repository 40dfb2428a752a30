import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import type Docker from "dockerode";
import { clip, type Forge, type Isolation, UsageError } from "forge-agent";
import { argvOf, makeScratch, messageOf } from "#kernel";
import { resolveWorkFolder } from "#shared";
import type { Backend } from "../backend.js";
import { isWithin } from "../paths.js";
import { type Notify, Sandboxed } from "../sandboxed.js";
import { SharedNamespaces } from "../shared-namespace.js";
import { removeOrphans, runInContainer, startIdleContainer } from "./container.js";
import { prepareLayout } from "./layout.js";
import { NOBODY, Ownership } from "./ownership.js";
import { startRelay } from "./relay.js";
import { DOCKER, workerImage } from "./settings.js";

const DEFAULT_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

/** One container for each command, since each has a sandbox of its own. */
export async function openContainers(forge: Forge, notify: Notify): Promise<Isolation> {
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

  const ownership = process.getuid?.() === 0 ? new Ownership() : undefined;
  forge.onClose(() => ownership?.restore());
  const User = ownership ? `${NOBODY}:${NOBODY}` : `${process.getuid?.()}:${process.getgid?.()}`;
  const start = (more: Docker.HostConfig) =>
    startIdleContainer(docker, { Image: image.Id, User, HostConfig: { ...hardened, ...more } });
  const imageInfo = {
    imagePath: image.Config.Env?.find((pair) => pair.startsWith("PATH="))?.slice("PATH=".length) ?? DEFAULT_PATH,
    isOwner: !ownership,
  };
  // The image may need what the user mounts, even to start a shell.
  const alwaysReadable = forge.config.project.sandbox.read.filter((path) => path.startsWith("/"));
  const namespaces = new SharedNamespaces<string>();
  const holdPidNamespace = async (closed: AbortSignal) => {
    const { Mounts } = prepareLayout(
      { writable: [], readable: alwaysReadable, hidden: [], replaced: {} },
      {},
      imageInfo,
    );
    const { container, remove } = await start({ Mounts, NetworkMode: "none" });
    if (closed.aborted) await remove();
    closed.addEventListener("abort", remove);
    return `container:${container.id}`;
  };

  const run: Backend["run"] = async (command, options, confinement) => {
    options.signal?.throwIfAborted();
    const env = options.env ?? {};
    const { Env, Mounts, Tmpfs } = prepareLayout(confinement, env, imageInfo);
    const isForges = (path: string) =>
      path === env.TMPDIR ||
      [forge.cache.folder, resolveWorkFolder(forge.cache.folder)].some((folder) => isWithin(folder, path));
    await ownership?.giveToContainerUser(
      Mounts.filter(({ ReadOnly, Source }) => !ReadOnly && isForges(Source)).map(({ Source }) => Source),
    );
    const holder = await namespaces.join(options, holdPidNamespace);
    const idle = await start({
      Mounts,
      Tmpfs,
      NetworkMode: confinement.online ? forge.setting(DOCKER).network : `container:${await confinement.relay()}`,
      ...(holder && { PidMode: holder, Init: false }),
    });
    return runInContainer(idle, argvOf(command), Env, options);
  };
  const relayOptions = { Image: image.Id, User, HostConfig: hardened };
  const backend = { name: "docker", homeToolPaths: [], startRelay: () => startRelay(docker, relayOptions), run };
  const isolation = await Sandboxed.open(forge, backend, notify);
  await checkMounts(isolation.run, forge.cache.folder, alwaysReadable, name);
  return isolation;
}

/** A remote or rootless engine, or a folder that Docker Desktop doesn't share, would lose a worker's files. */
async function checkMounts(run: Isolation["run"], cache: string, readable: string[], image: string): Promise<void> {
  const folder = await makeScratch(cache);
  try {
    const sandbox = { writable: [folder], readable, hidden: [], network: false };
    const output = await run(": > written", { cwd: folder, seconds: 120 }, sandbox).then(
      ({ output }) => output,
      messageOf,
    );
    if (existsSync(join(folder, "written"))) return;
    throw new UsageError(
      `A container of ${image} could not write to ${cache} (${clip(output.trim(), 400)}). Forge needs an image with /bin/sh, and an engine on this machine that shares that folder and keeps user ids. Or set \`isolation: os\`.`,
    );
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
