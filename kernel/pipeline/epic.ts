import { EpicStopped, messageOf, PluginFailed } from "../errors.js";
import { anySignal, withDeadline } from "../process/deadline.js";
import type { Epic } from "../schema/epic.js";
import type { Outcome } from "../schema/events.js";
import { finding } from "../schema/receipt.js";
import { shareHeldOut } from "../state/notes.js";
import { cancelledOutcome } from "../state/view.js";
import { dropBranches, moveBranch } from "./branch.js";
import { build } from "./build.js";
import { EpicRun, type RunContext } from "./epic-run.js";
import { findLanding, findSquash, type Landing, land } from "./land.js";
import { done, stopped, withAdvice } from "./outcome.js";
import { awaitsDependency, plan } from "./plan.js";
import { proveOnTarget } from "./prove-on-target.js";
import { commitWorkSoFar, resume } from "./resume.js";
import { awaitApproval, review } from "./review.js";
import { revise } from "./revise.js";
import { POLL_MS } from "./watch.js";

const UNHEARD = finding("note_unheard", "fail", "The user added to the task after this work was done.", {
  check: "person",
  fix: "Bring the work in line with what they added. If it is in line already, change nothing.",
});

/** Takes an epic through its stages. Each one reads the journal, so after a crash the same loop resumes. */
async function runStages(run: EpicRun, stackBase?: string): Promise<Landing> {
  const earlier = (await findLanding(run)) ?? (await findSquash(run));
  if (earlier) return earlier;
  const { closedOffer, revision } = run.progress;
  if (closedOffer) throw new EpicStopped(closedOffer.otherwise);
  if (revision) await revise(run, revision);
  if (run.progress.resuming) await resume(run);
  for (;;) {
    if (!run.progress.plan) await run.stage("plan", () => plan(run, stackBase));

    const isBuilt = run.plan.subtasks.every(({ integrated }) => integrated);
    const findings = isBuilt ? undefined : await run.stage("build", () => build(run));
    if (findings) {
      run.record({ type: "plan_dropped", findings });
      continue;
    }

    if (stackBase) throw awaitsDependency("It is built on top of an epic that waits for approval.");

    if (run.hasUnheardNote) {
      await resume(run, [UNHEARD]);
      continue;
    }

    // From here on, refused work reopens a subtask, which the next turn of the loop builds.
    const proven = await run.stage("prove", () => proveOnTarget(run));
    if (!proven) continue;
    const isAccepted = await run.stage("review", () => review(run, proven));
    if (!isAccepted || run.hasUnheardNote) continue;
    await awaitApproval(run, proven);

    const landing = await run.context.landingQueue(() => run.stage("merge", () => land(run, proven)));
    if (landing) return landing;
  }
}

interface Start {
  signal: AbortSignal;
  /** True if a run that crashed had already started it. */
  resumed: boolean;
  /** The commit to build on, in place of the target's tip. */
  stackBase?: string;
}

/** Runs an epic, and records exactly one outcome for it. */
export async function runEpic(
  context: RunContext,
  epic: Epic,
  { signal, resumed, stackBase }: Start,
): Promise<{ outcome: Outcome; endsRun: boolean }> {
  const { host, target } = context;
  const run = new EpicRun(context, epic, signal);
  if (!resumed) run.record({ type: "epic_started", spec: epic, target, base: await run.tip() });
  let thrown: unknown;
  const cancellation = watchCancellation(run);
  const landing = await withDeadline(
    host.secondsFor("epic"),
    anySignal(signal, cancellation.signal),
    async (deadline) => {
      run.signal = deadline;
      const { head } = run.progress.plan ?? {};
      // The repository may have been replaced since the journal was written.
      if (head && !(await host.repository.read.resolveCommit(head))) run.record({ type: "epic_requeued" });
      return runStages(run, stackBase).finally(() => run.stopBackground());
    },
  ).catch((error: unknown) => {
    thrown = error;
    // The commit may have landed before the error.
    return findLanding(run).catch(() => undefined);
  });
  cancellation.stop();
  const outcome = landing
    ? done(landing, target)
    : await stoppedOutcome(run, signal.aborted ? interruption(signal) : thrown);
  // Before the outcome, so that after a crash here the next run does both.
  if (landing) await shareHeldOut(host.repository, landing.receipt);
  if (landing) await dropBranches(host.repository, epic.id);
  run.record({ type: "epic_outcome", ...outcome });
  run.signal = signal;
  if (!signal.aborted) await learn(run, outcome, landing);
  return { outcome, endsRun: thrown instanceof EpicStopped && thrown.options.endsRun === true };
}

/** The signal aborts once the epic is cancelled, or when it is no longer watched. */
function watchCancellation(run: EpicRun): { signal: AbortSignal; stop(): void } {
  const controller = new AbortController();
  const check = () => run.progress.cancelled && controller.abort(new EpicStopped(cancelledOutcome(run.spec.id)));
  const poll = setInterval(check, POLL_MS);
  check();
  return {
    signal: controller.signal,
    stop() {
      clearInterval(poll);
      controller.abort();
    },
  };
}

const interruption = ({ reason }: AbortSignal): EpicStopped =>
  reason instanceof EpicStopped
    ? reason
    : new EpicStopped({ kind: "abandoned_pending", cause: "run.interrupted", message: "The run was stopped." });

async function stoppedOutcome(run: EpicRun, thrown: unknown): Promise<Outcome> {
  const { repository } = run.host;
  const { plan, cancelled } = run.progress;
  const { reason, alarm } = stopped(cancelled ? new EpicStopped(cancelledOutcome(run.spec.id)) : thrown);
  if (alarm) run.record(alarm);
  const isHalted = cancelled || reason.question !== undefined;
  const soFar =
    plan && isHalted ? await commitWorkSoFar(repository, run.spec.id, plan).catch(() => undefined) : undefined;
  const work = reason.commit ?? soFar;
  const unfinished = work !== plan?.head ? work : undefined;
  const branch = unfinished
    ? await moveBranch(repository, run.spec.id, unfinished).catch(() => undefined)
    : plan?.branch;
  // Only the epic's combined work can be approved, so only that is named.
  const commit = unfinished ? undefined : reason.commit;
  return withAdvice(run.host, run.epic.id, run.context.target, { ...reason, commit, branch });
}

async function learn(run: EpicRun, outcome: Outcome, landing?: Landing): Promise<void> {
  const states = run.progress.plan?.subtasks ?? [];
  const ended = {
    epic: run.epic,
    outcome,
    receipt: landing?.receipt,
    tried: states.flatMap(({ tried }) => tried),
    subtasks: states.map(({ subtask }) => subtask),
  };
  const { failures } = await run
    .stage("learn", () => run.host.dispatcher.all("learn", ended, run.call()))
    .catch(() => ({ failures: [] }));
  for (const failure of failures)
    run.record({
      type: "plugin_failed",
      plugin: failure instanceof PluginFailed ? failure.plugin : "",
      hook: "learn",
      message: messageOf(failure),
    });
}
