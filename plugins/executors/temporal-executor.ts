import { relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { Client, Connection, WorkflowExecutionAlreadyStartedError } from "@temporalio/client";
import { DefaultLogger, NativeConnection, Runtime, Worker } from "@temporalio/worker";
import {
  type Attempt,
  digest,
  EpicStopped,
  type Forge,
  messageOf,
  readTree,
  type Services,
  Unavailable,
  UsageError,
} from "forge-agent";
import { carry, queueOf, type RemoteAnswer, type RemoteJob } from "forge-agent/kit";
import type { z } from "zod";
import type { TEMPORAL } from "./temporal.js";

type Settings = NonNullable<z.infer<typeof TEMPORAL.schema>>;

/** The engine runs the workflows itself, so that worker machines run activities only. */
export async function temporalExecutor(forge: Forge, settings: Settings): Promise<Services["executor"]> {
  const { address, namespace, task_queue, heartbeat_seconds } = settings;
  const { repository } = forge;
  const apiKey = forge.env.TEMPORAL_API_KEY || undefined;
  const server = { address, apiKey, tls: settings.tls || apiKey !== undefined };
  Runtime.install({
    logger: new DefaultLogger("ERROR"),
    shutdownSignals: [],
    telemetryOptions: { logging: { filter: "off" } },
  });
  const connection = await Connection.connect(server).catch((error: unknown) => {
    throw new UsageError(
      `Temporal can't be reached at ${address}: ${messageOf(error)}. Start it, or correct executor.temporal.`,
    );
  });
  const { workflow } = new Client({ connection, namespace });
  const taskQueue = queueOf(task_queue, "workflows");
  const native = await NativeConnection.connect(server);
  const worker = await Worker.create({
    connection: native,
    namespace,
    taskQueue,
    workflowsPath: fileURLToPath(new URL("./temporal-workflow.js", import.meta.url)),
  });
  const running = worker.run();
  forge.onClose(async () => {
    worker.shutdown();
    await running;
    await Promise.all([native.close(), connection.close()]);
  });
  const url = await urlOf(forge, settings.git_remote);
  const candidates = new Set<string>();

  return {
    async run(attempt, { signal, emit, onBuilt }) {
      // The same after a crash, so that an attempt that is under way, or over, is joined and not paid for again.
      const stem = stableIdOf(forge, attempt);
      let workflowId = stem;
      for (let twin = 2; candidates.has(workflowId); twin++) workflowId = `${stem}-${twin}`;
      candidates.add(workflowId);
      const refs = `refs/forge/jobs/${workflowId}`;
      const sent = { base: attempt.base, from: attempt.from, ...(attempt.built && { built: attempt.built.commit }) };
      // A URL's password is no part of a workflow's history: each machine has its own.
      const job: RemoteJob = {
        attempt,
        refs,
        url: url.replace(/^(https?:\/\/)[^/]*@/, "$1"),
        home: relative(repository.root, forge.home),
      };
      const handle = workflow.getHandle(workflowId);
      const cancel = () => handle.cancel().catch(() => {});
      await carry(
        repository,
        "push",
        url,
        Object.entries(sent).map(([name, commit]) => `${commit}:${refs}/${name}`),
      );
      const args = [job, queueOf(task_queue, await toolchainOf(forge, attempt, job.home)), heartbeat_seconds];
      await workflow
        .start("forgeAttempt", { workflowId, taskQueue, args, workflowIdReusePolicy: "ALLOW_DUPLICATE_FAILED_ONLY" })
        .catch((error: unknown) => {
          if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
        });
      const answer: RemoteAnswer = await connection
        .withAbortSignal(signal, () => handle.result())
        .catch(async (error: Error) => {
          if (signal.aborted) await cancel().then(() => signal.throwIfAborted());
          throw new Unavailable(`No machine could run the attempt: ${rootCauseOf(error)}`);
        });
      for (const event of answer.events) emit(event);
      if ("stop" in answer) throw new EpicStopped(answer.stop);
      await carry(repository, "fetch", url, [`${refs}/built:refs/forge/attempts/${attempt.epic.id}/${attempt.id}`]);
      if (!attempt.built) await onBuilt(answer.result);
      await carry(
        repository,
        "push",
        url,
        ["base", "from", "built"].map((name) => `:${refs}/${name}`),
      ).catch(() => {});
      return answer.result;
    },
  };
}

const rootCauseOf = (error: Error): string => (error.cause instanceof Error ? rootCauseOf(error.cause) : error.message);

/** An epic that ended is taken up under new ids; one whose engine died, under the same. */
function stableIdOf(forge: Forge, { epic, subtask, number, from, built }: Attempt): string {
  const since = [...forge.journal.events({ epic: epic.id })].findLast(
    ({ type }) => type === "plan_made" || type === "epic_started",
  );
  return `forge-${epic.id}-${subtask.id}-${number}-${digest([since?.time, from, built?.commit]).slice(0, 10)}`;
}

async function urlOf({ repository }: Forge, remote: string): Promise<string> {
  const url =
    (await repository.ask(["remote", "get-url", "--", remote])) ??
    (remote.includes("/") || remote.includes(":") ? remote : undefined);
  if (!url)
    throw new UsageError(
      `executor.temporal.git_remote is "${remote}", and there is no such remote. Name one that every machine can reach.`,
    );
  return url.startsWith(".") ? resolve(repository.root, url) : url;
}

/** A machine that lacks a second toolchain of the project's fails the activity, and Temporal tries another. */
async function toolchainOf(forge: Forge, { base }: Attempt, home: string): Promise<string> {
  const tree = (await readTree(forge.repository, base)).within(home || ".");
  const { language } = forge.config.project;
  for (const { name, aliases, detect } of forge.toolchains)
    if (language ? name === language || aliases?.includes(language) : (await detect(tree)).length > 0) return name;
  return "custom";
}
