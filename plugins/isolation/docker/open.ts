import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import type Docker from "dockerode";
import { argvOf, clip, type Forge, type Isolation, makeScratch, messageOf, UsageError } from "forge-agent";
import type { Backend } from "../backend.js";
import { isWithin } from "../paths.js";
import { type Notify, Sandboxed } from "../sandboxed.js";
import { SharedNamespaces } from "../shared-namespace.js";
import { removeOrphans, runIn, startIdle } from "./container.js";
import { layoutOf } from "./layout.js";
import { NOBODY, Ownership } from "./ownership.js";
import { startRelay } from "./relay.js";
import { DOCKER, workerImage } from "./settings.js";

const USUAL_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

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
  forge.onClose(() => ownership?.takeBack());
  const User = ownership ? `${NOBODY}:${NOBODY}` : `${process.getuid?.()}:${process.getgid?.()}`;
  const start = (more: Docker.HostConfig) =>
    startIdle(docker, { Image: image.Id, User, HostConfig: { ...hardened, ...more } });
  const given = {
    imagePath: image.Config.Env?.find((pair) => pair.startsWith("PATH="))?.slice("PATH=".length) ?? USUAL_PATH,
    isOwner: !ownership,
  };
  // The image may need what the user mounts, even to start a shell.
  const always = forge.config.project.sandbox.read.filter((path) => path.startsWith("/"));
  const namespaces = new SharedNamespaces<string>();
  const holdProcessTable = async (closed: AbortSignal) => {
    const { Mounts } = layoutOf({ writable: [], readable: always, hidden: [], replaced: {} }, {}, given);
    const { container, remove } = await start({ Mounts, NetworkMode: "none" });
    if (closed.aborted) await remove();
    closed.addEventListener("abort", remove);
    return `container:${container.id}`;
  };

  const run: Backend["run"] = async (command, options, confinement) => {
    options.signal?.throwIfAborted();
    const env = options.env ?? {};
    const { Env, Mounts, Tmpfs } = layoutOf(confinement, env, given);
    const isForges = (path: string) => path === env.TMPDIR || isWithin(forge.cache.folder, path);
    await ownership?.lend(
      Mounts.filter(({ ReadOnly, Source }) => !ReadOnly && isForges(Source)).map(({ Source }) => Source),
    );
    const holder = await namespaces.of(options, holdProcessTable);
    const idle = await start({
      Mounts,
      Tmpfs,
      NetworkMode: confinement.online ? forge.setting(DOCKER).network : `container:${await confinement.relay()}`,
      ...(holder && { PidMode: holder, Init: false }),
    });
    return runIn(idle, argvOf(command), Env, options);
  };
  const relayOptions = { Image: image.Id, User, HostConfig: hardened };
  const backend = { name: "docker", toolsAtHome: [], startRelay: () => startRelay(docker, relayOptions), run };
  const isolation = await Sandboxed.open(forge, backend, notify);
  await checkMounts(isolation.run, forge.cache.folder, always, name);
  return isolation;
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
