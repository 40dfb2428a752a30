import { fileURLToPath } from "node:url";
import { Client } from "@temporalio/client";
import * as sdk from "@temporalio/worker";
import { type Attempt, EpicStopped, type Forge, type Services, Stop, Unavailable } from "forge-agent";
import { z } from "zod";
import { AttemptResult } from "#kernel";
import { connectTemporal, taskQueueName, transferRefs } from "#shared";
import { createJob, deriveWorkflowId, detectToolchain, resolveRemoteUrl } from "./job.js";
import type { TEMPORAL } from "./temporal-settings.js";
import { WorkflowWaiter } from "./temporal-waiter.js";

type Settings = NonNullable<z.infer<typeof TEMPORAL.schema>>;

const events = z.array(z.looseObject({ type: z.string() }));
const Answer = z.union([z.object({ events, result: AttemptResult }), z.object({ events, stop: Stop })]);

/** The engine runs the workflows itself, so that worker machines run activities only. */
async function startWorkflowWorker(forge: Forge, settings: Settings, taskQueue: string): Promise<Client> {
  const { namespace } = settings;
  const connection = await connectTemporal(sdk, settings, forge.env);
  const client = new Client({ connection, namespace });
  const workflowsPath = fileURLToPath(new URL("./temporal-workflow.js", import.meta.url));
  const worker = await sdk.Worker.create({ connection, namespace, taskQueue, workflowsPath });
  const running = worker.run();
  forge.onClose(async () => {
    worker.shutdown();
    await running.finally(() => connection.close());
  });
  return client;
}

/** Returns a function that gives each attempt a workflow id. Candidates of one round get a number after theirs. */
function createWorkflowIds(forge: Forge): (attempt: Attempt) => string {
  const taken = new Map<string, number>();
  forge.onEvent(({ type, epic }) => {
    if (type !== "epic_outcome") return;
    for (const key of taken.keys()) if (key.startsWith(`${epic}/`)) taken.delete(key);
  });
  return (attempt) => {
    const baseId = deriveWorkflowId(forge, attempt);
    const key = `${attempt.epic.id}/${baseId}`;
    const candidate = (taken.get(key) ?? 0) + 1;
    taken.set(key, candidate);
    return candidate > 1 ? `${baseId}-${candidate}` : baseId;
  };
}

/** Runs each attempt as a Temporal workflow. Its commits travel through a git remote. */
export async function temporalExecutor(forge: Forge, settings: Settings): Promise<Services["executor"]> {
  const { task_queue, heartbeat_seconds } = settings;
  const { repository } = forge;
  const url = await resolveRemoteUrl(forge, settings.git_remote);
  const taskQueue = taskQueueName(task_queue, "workflows");
  const client = await startWorkflowWorker(forge, settings, taskQueue);
  const waiter = new WorkflowWaiter(client, settings);
  const nextWorkflowId = createWorkflowIds(forge);

  return {
    async run(attempt, { signal, emit, onBuilt }) {
      const workflowId = nextWorkflowId(attempt);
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
