import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { Attempt, EpicStopped, Repository, Stop } from "forge-agent";
import { type AttemptContext, cacheFolderOf, createQueue, digest, git } from "#kernel";
import { FORGE_FOLDER } from "#kit";
import { type RemoteJob, resolveWorkFolder, transferRefs } from "#shared";
import { type Call, openSession, textOption } from "../cli/call.js";

const cloneQueue = createQueue(1);

const clonePath = (call: Call, { url }: RemoteJob): string => join(call.cwd, `forge-clone-${digest(url).slice(0, 8)}`);

/** Builds and proves one attempt, in this machine's own clone and with its own keys. */
export async function runJob(call: Call, job: RemoteJob, { onBuilt, ...context }: AttemptContext) {
  const attempt = Attempt.parse(job.attempt);
  const { url, refs } = job;
  const session = await cloneQueue(async () => {
    const cwd = clonePath(call, job);
    await mkdir(cwd, { recursive: true });
    await git(["init", "--quiet"], { cwd });
    const repository = await Repository.open(cwd);
    await transferRefs(repository, "fetch", url, [`${refs}/*:refs/forge/job/*`]);
    await repository.git(["checkout", "--quiet", "--force", "--detach", job.config ?? attempt.base]);
    const base = await repository.resolve("HEAD");
    return openSession({ cwd: join(cwd, job.home), base, overrides: { isolation: textOption(call, "isolation") } });
  });
  try {
    const { forge } = session;
    if (!attempt.built) await session.checkWorker(attempt.worker, context.signal);
    const result = await forge.runAttempt(attempt, {
      ...context,
      async onBuilt(built) {
        await transferRefs(forge.repository, "push", url, [`${built.commit}:${refs}/built`]);
        await forge.repository.git(["update-ref", "-d", `refs/forge/attempts/${attempt.epic.id}/${attempt.id}`]);
        await onBuilt(built);
      },
    });
    return { result };
  } catch (error) {
    if (error instanceof EpicStopped) return { stop: Stop.parse(error.stop) };
    throw error;
  } finally {
    await session.close();
  }
}

/** Replaces Forge's local folder paths with placeholders, in data that leaves this machine. */
export function redactLocalPaths<Data>(call: Call, job: RemoteJob, data: Data): Data {
  const clone = clonePath(call, job);
  const cache = cacheFolderOf(join(clone, ".git"));
  const folders = {
    "<cache>": cache,
    "<work>": resolveWorkFolder(cache),
    "<clone>": clone,
    "<forge>/": `${FORGE_FOLDER}/`,
  };
  const portable = (text: string) =>
    Object.entries(folders).reduce((changed, [name, folder]) => changed.replaceAll(folder, name), text);
  return JSON.parse(JSON.stringify(data, (_, value: unknown) => (typeof value === "string" ? portable(value) : value)));
}
