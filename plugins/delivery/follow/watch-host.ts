import { EpicStopped, type Forge, Unavailable, UsageError } from "forge-agent";
import { STAGE } from "forge-agent/api";
import { z } from "zod";
import { messageOf } from "#kernel";
import { connectHost } from "../hosts/index.js";
import { DELIVERY, ISSUE_LABEL, PULL_REQUESTS } from "../settings.js";
import { Follower } from "./follower.js";

const NAME = "pull-request";
const EVENTS = {
  pull_request_open: z
    .object({ url: z.string() })
    .describe("An epic was skipped, because another clone has opened its pull request."),
  round_started: z
    .object({ kind: z.string() })
    .describe("A pull request went back to a worker, for its comments, its checks or a conflict."),
  branch_seen: z
    .object({ tips: z.array(z.string()) })
    .describe("The work may replace its remote branch only at one of these commits."),
  issue_imported: z.object({ issue: z.number() }).describe("An issue with the label became an epic."),
  record_saved: z
    .object({ through: z.number() })
    .describe("The epic's record in git reflects its events up to this one."),
  host_notice: z.object({}).describe("The git host couldn't be reached, or Forge left an epic alone because of it."),
};

/** Follows the git host during each run, if the config asks for that. Returns a way to get the current run's follower. */
export function watchHost(forge: Forge): () => Follower | undefined {
  let follower: Follower | undefined;
  if (forge.setting(DELIVERY) !== "pr" && !forge.setting(ISSUE_LABEL)) return () => undefined;
  for (const [type, schema] of Object.entries(EVENTS)) forge.addEvent(type, schema);
  let startedAt = Infinity;
  let timer: NodeJS.Timeout | undefined;

  const pollLater = (own: Follower) => {
    const poll = async () => {
      await own.poll().catch((error: unknown) => own.context.notify(undefined, messageOf(error)));
      if (follower === own) pollLater(own);
    };
    timer = setTimeout(poll, forge.setting(PULL_REQUESTS).poll_seconds * 1000).unref();
  };
  let lastSave: Promise<void> | undefined;
  // An epic that the end of the run cut off skips the `learn` hook, so its outcome is saved here.
  const stop = async () => {
    lastSave = follower?.save() ?? lastSave;
    follower = undefined;
    clearTimeout(timer);
    await lastSave;
  };

  forge.onStart(async ({ target, only, signal, dryRun }) => {
    try {
      const host = await connectHost(forge, { toWrite: true, signal });
      if (dryRun) return;
      await stop();
      const own = new Follower(forge, host, target, only);
      await own.poll();
      follower = own;
      startedAt = forge.journal.lastSeq;
      pollLater(own);
    } catch (error) {
      throw error instanceof Unavailable || error instanceof EpicStopped ? new UsageError(messageOf(error)) : error;
    }
  });
  forge.onEvent(({ type, seq }) => type === "run_finished" && seq > startedAt && stop());
  forge.onClose(stop);

  forge.hooks.select.tap({ name: NAME, stage: STAGE.select.pullRequests }, (ready) =>
    ready.filter((epic) => follower?.mayRun(epic) ?? true),
  );
  // Before any work is paid for, the issue says that it has started.
  forge.hooks.plan.tapPromise({ name: NAME, stage: STAGE.first }, async ({ epic }) => follower?.report(epic.id));
  forge.hooks.learn.tapPromise(NAME, async ({ epic }) => follower?.report(epic.id));
  return () => follower;
}
