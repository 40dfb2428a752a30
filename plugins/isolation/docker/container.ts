import { once } from "node:events";
import { hostname } from "node:os";
import { type Duplex, PassThrough } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import type Docker from "dockerode";
import { type ProcessResult, type RunOptions, Unavailable } from "forge-agent";
import { capture, messageOf, withDeadline } from "#kernel";

export interface IdleContainer {
  container: Docker.Container;
  /** Its first process's input, and both of its outputs in Docker's framing. */
  streams: Duplex;
  remove(): Promise<void>;
}

const OWNER = "forge.sandbox.owner";

/** A server in the background would die of writing once its command's output is closed. These pipes go on reading. */
const DRAIN_OUTPUT_SCRIPT = `d=$(mktemp -d /dev/shm/XXXXXX); mkfifo $d/1 $d/2
( (cat; cat >/dev/null) <$d/1 & (cat >&2; cat >/dev/null) <$d/2 & )
exec "$@" >$d/1 2>$d/2`;

/** Starts a container whose first process, by default, only reads its input. That closes when Forge ends in any way, and the container then goes. */
export async function startIdleContainer(
  docker: Docker,
  options: Docker.ContainerCreateOptions,
): Promise<IdleContainer> {
  let container: Docker.Container | undefined;
  let stdio: Duplex | undefined;
  const remove = async () => {
    await container?.remove({ force: true, v: true }).catch(() => {});
    stdio?.destroy();
  };
  try {
    container = await docker.createContainer({
      Entrypoint: ["/bin/sh", "-c", "while read -r _; do :; done"],
      ...options,
      Healthcheck: { Test: ["NONE"] },
      OpenStdin: true,
      StdinOnce: true,
      Labels: { [OWNER]: `${process.pid}@${hostname()}` },
      HostConfig: { ...options.HostConfig, AutoRemove: true },
    });
    stdio = (await container.attach({
      stream: true,
      stdin: true,
      stdout: true,
      stderr: true,
      hijack: true,
    })) as Duplex;
    stdio.on("error", () => {});
    await container.start();
    return { container, streams: stdio, remove };
  } catch (error) {
    await remove();
    throw new Unavailable(`A container did not start: ${messageOf(error)}`);
  }
}

/** Removes what a Forge on this machine made and, having died, never started or never removed. */
export async function removeOrphans(docker: Docker): Promise<void> {
  for (const { Id, Labels } of await docker.listContainers({ all: true, filters: { label: [OWNER] } })) {
    const [pid, host] = Labels[OWNER]?.split("@") ?? [];
    if (host === hostname() && !isAlive(Number(pid)))
      await docker
        .getContainer(Id)
        .remove({ force: true, v: true })
        .catch(() => {});
  }
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

/** Runs a command in the container as `runProcess` would, and removes the container once nothing is to linger. */
export async function runInContainer(
  { container, remove }: IdleContainer,
  argv: string[],
  Env: string[],
  options: RunOptions,
): Promise<ProcessResult> {
  const { input, lingerUntil } = options;
  let lingers = false;
  try {
    return await withDeadline(options.seconds ?? Infinity, options.signal, async (deadline) => {
      const aborted = once(deadline, "abort");
      const exec = await container.exec({
        Cmd: ["/bin/sh", "-c", lingerUntil ? DRAIN_OUTPUT_SCRIPT : 'exec "$@"', "forge", ...argv],
        Env,
        WorkingDir: options.cwd,
        AttachStdin: true,
        AttachStdout: true,
        AttachStderr: true,
      });
      const socket = await exec.start({ hijack: true, stdin: true });
      const captured = capture(options);
      const sink = (stream: "stdout" | "stderr") =>
        new PassThrough().setEncoding("utf8").on("data", (text: string) => captured.add(text, stream));
      container.modem.demuxStream(socket, sink("stdout"), sink("stderr"));
      const drained = new Promise((resolve) => socket.on("end", resolve).on("error", resolve).on("close", resolve));
      if (typeof input === "object") input.pipe(socket);
      else socket.end(input ?? "");

      await Promise.race([drained, aborted]);
      let exitCode: number | null = null;
      // A command may close its output long before it ends.
      while (!deadline.aborted && exitCode === null) {
        const { Running, ExitCode } = await exec.inspect();
        if (Running || ExitCode === null) await sleep(50);
        else exitCode = ExitCode;
      }
      socket.destroy();
      options.signal?.throwIfAborted();
      const timedOut = exitCode === null;
      lingers = lingerUntil?.aborted === false && !timedOut;
      return { exitCode, timedOut, ...captured.texts() };
    });
  } catch (error) {
    options.signal?.throwIfAborted();
    throw new Unavailable(`The container of a command was lost: ${messageOf(error)}`);
  } finally {
    if (lingers) lingerUntil?.addEventListener("abort", remove, { once: true });
    else await remove();
  }
}
