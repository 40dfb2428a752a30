import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import {
  Attempt,
  type Built,
  createQueue,
  digest,
  EpicStopped,
  git,
  type PluginEvent,
  Repository,
  Stop,
  Unavailable,
} from "forge-agent";
import { carry, type RemoteAnswer, type RemoteJob } from "forge-agent/kit";
import { type Call, openSession, textOption } from "../cli/call.js";

/** Temporal refuses a result of over 2 MB. Costs are never dropped. */
const EVENTS_SENT = 300;
const inTurn = createQueue(1);

/** Builds and proves one attempt, in this machine's own clone and with its own keys. The config is the attempt's base's. */
export async function runJob(
  call: Call,
  job: RemoteJob,
  signal: AbortSignal,
  onBuilt: (built: Built) => void,
): Promise<RemoteAnswer> {
  const attempt = Attempt.parse(job.attempt);
  const { url, refs } = job;
  const session = await inTurn(async () => {
    const cwd = join(call.cwd, `forge-clone-${digest(url).slice(0, 8)}`);
    await mkdir(cwd, { recursive: true });
    await git(["init", "--quiet"], { cwd });
    const repository = await Repository.open(cwd);
    await carry(repository, "fetch", url, [`${refs}/*:refs/forge/job/*`]);
    await repository.git(["checkout", "--quiet", "--force", "--detach", attempt.base]);
    return openSession({ cwd: join(cwd, job.home), overrides: { isolation: textOption(call, "isolation") } });
  });
  const events: PluginEvent[] = [];
  const emit = (event: PluginEvent) =>
    void ((events.length < EVENTS_SENT || event.type === "model_call") && events.push(event));
  try {
    const { forge } = session;
    const result = await forge.runAttempt(attempt, {
      signal,
      emit,
      async onBuilt(built) {
        await carry(forge.repository, "push", url, [`${built.commit}:${refs}/built`]);
        await forge.repository.git(["update-ref", "-d", `refs/forge/attempts/${attempt.epic.id}/${attempt.id}`]);
        onBuilt(built);
      },
    });
    const lacking = result.findings.find(({ code }) => code === "proof_unavailable");
    if (lacking) throw new Unavailable(lacking.message);
    return { result, events };
  } catch (error) {
    if (error instanceof EpicStopped) return { stop: Stop.parse(error.stop), events };
    throw error;
  } finally {
    await session.close();
  }
}
