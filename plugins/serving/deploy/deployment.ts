import { PassThrough } from "node:stream";
import type Docker from "dockerode";
import { type Forge, type Services, StepFailed } from "forge-agent";
import { CappedOutput, digest, messageOf } from "#kernel";
import { freePort } from "#shared";
import { waitUntilHealthy } from "../health.js";
import { DEPLOY } from "../settings.js";

const LABELS = { project: "forge.deploy.project", commit: "forge.deploy.commit", port: "forge.deploy.port" };
const NOBODY = "65534:65534";

export interface Release {
  image: string;
  commit: string;
}

/** One project's container. The engine's labels are its only record. */
export class Deployment {
  readonly id: string;

  constructor(
    private readonly forge: Forge,
    private readonly engine: Services["docker"],
    private readonly signal: AbortSignal,
  ) {
    this.id = digest(forge.home).slice(0, 12);
  }

  /** Returns the port. If the new container isn't healthy, it throws `StepFailed` and the old one keeps serving. */
  async replaceWith(release: Release, requestedPort?: number): Promise<number> {
    const all = await this.containers();
    // A deploy that crashed may have left a temporary container, which has no port label.
    const old = all.filter(({ Labels }) => Labels[LABELS.port]);
    await this.remove(all.filter((info) => !old.includes(info)));
    const port = requestedPort ?? (Number(old[0]?.Labels[LABELS.port]) || (await freePort()));
    const serving = old
      .filter(({ State }) => State !== "exited" && State !== "created")
      .map(({ Id }) => this.container(Id));

    // Two containers can't share a port, so the new one shows its health on another before the old one stops.
    if (serving.length > 0)
      await (await this.startHealthy(release, await freePort(), true)).remove({ force: true, v: true });
    try {
      for (const container of serving) await container.stop();
      await this.startHealthy(release, port, false);
    } catch (error) {
      await Promise.allSettled(serving.map((container) => container.start()));
      throw error;
    }
    await this.remove(old);
    for (const { ImageID } of old.filter(({ ImageID }) => ImageID !== release.image)) await this.dropImage(ImageID);
    return port;
  }

  /** Returns the number of containers removed. */
  async stop(): Promise<number> {
    const all = await this.containers();
    await this.remove(all);
    return all.length;
  }

  /** The engine refuses while a container uses it. */
  async dropImage(id: string): Promise<void> {
    await Promise.allSettled([this.engine.docker.getImage(id).remove()]);
  }

  private container = (id: string) => this.engine.docker.getContainer(id);

  private containers = () =>
    this.engine.docker.listContainers({ all: true, filters: { label: [`${LABELS.project}=${this.id}`] } });

  private async remove(containers: Docker.ContainerInfo[]): Promise<void> {
    for (const { Id, State } of containers) {
      if (State === "running") await Promise.allSettled([this.container(Id).stop()]);
      await this.container(Id).remove({ force: true });
    }
  }

  private async startHealthy(release: Release, port: number, isTemporary: boolean): Promise<Docker.Container> {
    const { health_path: path, ready_seconds: seconds } = this.forge.setting(DEPLOY);
    const container = await this.create(release, port, isTemporary);
    try {
      const ended = async () => {
        const { State } = await container.inspect();
        return State.Running ? undefined : `it exited with ${State.ExitCode}`;
      };
      const probe = { request: { host: "127.0.0.1", port, path: encodeURI(path) }, below: 400, seconds, ended };
      const failure = await container
        .start()
        .then(() => waitUntilHealthy({ ...probe, signal: this.signal }), messageOf);
      if (failure)
        throw new StepFailed(`The new container is not healthy: ${failure}.\n${await readLog(container)}`.trim());
      // Only now, so that a container that never was healthy doesn't come back by itself.
      if (!isTemporary) await container.update({ RestartPolicy: { Name: "unless-stopped" } });
      return container;
    } catch (error) {
      await container.remove({ force: true, v: true });
      throw error;
    }
  }

  private async create({ image, commit }: Release, port: number, isTemporary: boolean): Promise<Docker.Container> {
    const { docker, hardened } = this.engine;
    const { app_port, env } = this.forge.setting(DEPLOY);
    const { Config } = await docker.getImage(image).inspect();
    const appPort = app_port ?? Number.parseInt(Object.keys(Config.ExposedPorts ?? {})[0] ?? "8080", 10);
    const passed = env.filter((name) => name in this.forge.env).map((name) => `${name}=${this.forge.env[name]}`);
    return docker.createContainer({
      Image: image,
      User: /^(root|0*)(:|$)/.test(Config.User ?? "") ? NOBODY : Config.User,
      Env: ["HOST=0.0.0.0", `PORT=${appPort}`, ...passed],
      Labels: { [LABELS.project]: this.id, [LABELS.commit]: commit, [LABELS.port]: isTemporary ? "" : `${port}` },
      ExposedPorts: { [`${appPort}/tcp`]: {} },
      HostConfig: {
        ...hardened,
        Tmpfs: { "/tmp": "rw,nosuid,mode=1777" },
        PortBindings: { [`${appPort}/tcp`]: [{ HostIp: "127.0.0.1", HostPort: `${port}` }] },
        LogConfig: { Type: "local", Config: {} },
      },
    });
  }
}

async function readLog(container: Docker.Container): Promise<string> {
  const framed = new PassThrough();
  const log = new CappedOutput(4000);
  const sink = new PassThrough().setEncoding("utf8").on("data", (text: string) => log.add(text));
  container.modem.demuxStream(framed, sink, sink);
  const bytes: unknown = await container.logs({ stdout: true, stderr: true, tail: 50 }).catch(() => "");
  await new Promise((resolve) => framed.on("end", resolve).end(Buffer.isBuffer(bytes) ? bytes : ""));
  return `${log}`;
}
