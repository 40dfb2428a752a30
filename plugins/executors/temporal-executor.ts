import { fileURLToPath } from "node:url";
import { Client } from "@temporalio/client";
import * as sdk from "@temporalio/worker";
import { AttemptResult, EpicStopped, type Forge, type Services, Stop, Unavailable } from "forge-agent";
import { z } from "zod";
import { connectTemporal, taskQueueName, transferRefs } from "#shared";
import { createJob, deriveWorkflowId, detectToolchain, resolveRemoteUrl } from "./job.js";
import type { TEMPORAL } from "./temporal-settings.js";
import { WorkflowWaiter } from "./temporal-waiter.js";

type Settings = NonNullable<z.infer<typeof TEMPORAL.schema>>;

const events = z.array(z.looseObject({ type: z.string() }));
const Answer = z.union([z.object({ events, result: AttemptResult }), z.object({ events, stop: Stop })]);

/** The engine runs the workflows itself, so that worker machines run activities only. */
export async function temporalExecutor(forge: Forge, settings: Settings): Promise<Services["executor"]> {
  const { namespace, task_queue, heartbeat_seconds } = settings;
  const { repository } = forge;
  const url = await resolveRemoteUrl(forge, settings.git_remote);
  const connection = await connectTemporal(sdk, settings, forge.env);
  const client = new Client({ connection, namespace });
  const taskQueue = taskQueueName(task_queue, "workflows");
  const workflowsPath = fileURLToPath(new URL("./temporal-workflow.js", import.meta.url));
  const worker = await sdk.Worker.create({ connection, namespace, taskQueue, workflowsPath });
  const running = worker.run();
  forge.onClose(async () => {
    worker.shutdown();
    await running.finally(() => connection.close());
  });
  const waiter = new WorkflowWaiter(client, settings);
  /** How many candidates of a round have taken each id. */
  const candidates = new Map<string, number>();
  forge.onEvent(({ type, epic }) => {
    if (type !== "epic_outcome") return;
    for (const key of candidates.keys()) if (key.startsWith(`${epic}/`)) candidates.delete(key);
  });

  return {
    async run(attempt, { signal, emit, onBuilt }) {
      const baseId = deriveWorkflowId(forge, attempt);
      const candidate = (candidates.get(`${attempt.epic.id}/${baseId}`) ?? 0) + 1;
      candidates.set(`${attempt.epic.id}/${baseId}`, candidate);
      const workflowId = candidate > 1 ? `${baseId}-${candidate}` : baseId;
      const job = createJob(forge, attempt, url, workflowId);
      const queue = taskQueueName(task_queue, await detectToolchain(forge, job));
      const sent = { base: attempt.base, from: attempt.from, config: job.config, built: attempt.built?.commit };
      const refspecs = Object.entries(sent).map(([name, commit]) => ({ commit, ref: `${job.refs}/${name}` }));
      await transferRefs(
        repository,
        "push",
        url,
        refspecs.flatMap(({ commit, ref }) => (commit ? `${commit}:${ref}` : [])),
      );
      try {
        const args = [job, queue, heartbeat_seconds];
        const start = () =>
          client.workflow.start("forgeAttempt", {
            workflowId,
            taskQueue,
            args,
            workflowIdReusePolicy: "ALLOW_DUPLICATE_FAILED_ONLY",
          });
        const { data: answer } = Answer.safeParse(
          await waiter.waitForAnswer({ id: workflowId, queue, start }, { signal, emit }),
        );
        if (!answer) throw malformed(queue, "is malformed");
        const attemptRef = `refs/forge/attempts/${attempt.epic.id}/${attempt.id}`;
        if ("result" in answer) await transferRefs(repository, "fetch", url, [`${job.refs}/built:${attemptRef}`]);
        const commit = await repository.read.resolveCommit(attemptRef);
        // With no wait between the costs and the commit, a crash hardly ever counts them twice.
        for (const event of answer.events) emit(event);
        if ("stop" in answer) throw new EpicStopped(answer.stop);
        if (answer.result.commit !== commit) throw malformed(queue, "names another commit than it pushed");
        if (!attempt.built) await onBuilt(answer.result);
        return answer.result;
      } finally {
        await transferRefs(
          repository,
          "push",
          url,
          refspecs.map(({ ref }) => `:${ref}`),
        ).catch(() => {});
      }
    },
  };
}

const malformed = (queue: string, how: string) =>
  new Unavailable(`The answer of a machine on ${queue} ${how}. Run the same version of Forge on every machine.`);
