import { type Epic, type Forge, isEvent } from "forge-agent";
import type { GitHost } from "forge-agent/api";
import { readBacklog } from "#config";
import { createQueue, EPICS_VIEW, type History, messageOf } from "#kernel";
import { followIssue } from "../issues/follow-issue.js";
import { importLabelled } from "../issues/import-labelled.js";
import { followPull } from "../pulls/follow-pull.js";
import { Remote } from "../remote.js";
import { DELIVERY, ISSUE_LABEL } from "../settings.js";
import { ACTIVITY_VIEW } from "./activity.js";
import { type Following, issueOf, readTargetHistory } from "./context.js";
import { CLOSED, type EpicRecord, mayStart, PENDING } from "./record.js";
import { RECORD_REFS, RecordStore } from "./record-store.js";

/**
 * Keeps the epics, their records and the git host in step during one run. Each step looks at how things stand and does
 * what is missing, so it is safe to repeat after a crash, and in another clone.
 */
export class Follower {
  readonly context: Following;
  /** Whatever reads a record and then acts on it goes through this. */
  readonly inTurn = createQueue(1);
  private readonly usesPulls: boolean;
  private readonly notices = new Set<string>();
  private history?: History;
  private backlog: Epic[] = [];
  /** The epics of the issues that are open and have the label. Absent if issues aren't imported. */
  private labelled?: Set<string>;

  constructor(
    forge: Forge,
    host: GitHost,
    target: string,
    private readonly only?: readonly string[],
  ) {
    this.usesPulls = forge.setting(DELIVERY) === "pr";
    const remote = new Remote(forge.repository, host);
    this.context = {
      forge,
      host,
      remote,
      target,
      records: new RecordStore(forge, this.usesPulls ? remote : undefined),
      statuses: forge.view(EPICS_VIEW),
      activity: forge.view(ACTIVITY_VIEW),
      notify: (epic, notice) => this.emitOnce({ type: "host_notice", epic, notice }),
    };
  }

  /** Looks at everything once. It throws if the remote can't be read, and reports what fails for a single epic. */
  poll(): Promise<void> {
    return this.inTurn(async () => {
      const { forge, remote, target, notify } = this.context;
      if (this.usesPulls) await remote.pull(target);
      await this.fetch();
      this.history = await readTargetHistory(this.context);
      const label = this.only ? undefined : forge.setting(ISSUE_LABEL);
      if (label) this.labelled = await importLabelled(this.context, label, this.readBacklog());
      for (const epic of this.listEpics())
        await this.follow(epic).catch((error: unknown) => notify(epic.id, messageOf(error)));
    });
  }

  /** Saves and reports what has just happened to an epic. */
  report(id: string): Promise<void> {
    return this.inTurn(async () => {
      const epic = this.listEpics().find((one) => one.id === id);
      if (this.usesPulls) await this.context.remote.syncReceipts();
      if (epic) await this.follow(epic);
    }).catch((error: unknown) => this.context.notify(id, messageOf(error)));
  }

  /** Saves the record of one epic, or of all that have one. It asks nothing of the host, so it works after a run is stopped. */
  save(id?: string, change: Partial<EpicRecord> = {}): Promise<void> {
    const { records, notify } = this.context;
    return this.inTurn(async () => {
      for (const epic of this.listEpics().filter((one) => (id ? one.id === id : records.has(one.id))))
        await records.update(epic, () => change).catch((error: unknown) => notify(epic.id, messageOf(error)));
    });
  }

  async fetch(): Promise<void> {
    const { remote, records } = this.context;
    if (this.usesPulls) {
      await remote.fetchBranches(`${RECORD_REFS}*`);
      await remote.syncReceipts();
    }
    await records.load();
  }

  /** Whether the scheduler may start an epic. If not, the user is told why. */
  mayRun(epic: Epic): boolean {
    const { records, activity, statuses, host, notify } = this.context;
    const { id } = epic;
    const { startedBy, isRequested } = activity.get(id) ?? {};
    const record = records.read(epic);
    const { outcome, pull, commit } = record;
    // Pushed work is followed to its end, and its merge closes the issue.
    if (startedBy && (isRequested || commit)) return true;
    if (startedBy || mayStart(record, epic)) {
      const isWithdrawn = record.epic && issueOf(host, epic) && this.labelled?.has(id) === false;
      if (isWithdrawn) notify(id, "not started, since its issue is closed or has lost its label");
      return !isWithdrawn;
    }
    // This clone has just reported the outcome itself.
    if (statuses.get(id)?.outcome) return false;
    if (pull && (!outcome || outcome.cause === PENDING))
      this.emitOnce({ type: "pull_request_open", epic: id, url: pull.url, notice: `waits at ${pull.url}` });
    else if (outcome && outcome.kind !== "done") {
      const remedy = outcome.cause === CLOSED ? "Reopen it" : "Edit the epic";
      notify(id, `not tried again: ${outcome.message} ${remedy}, or run \`forge requeue ${id}\`.`);
    } else if (!outcome && !commit)
      notify(id, `not tried again: its runs keep being killed. Edit the epic, or run \`forge requeue ${id}\`.`);
    return false;
  }

  private async follow(epic: Epic): Promise<void> {
    const { context } = this;
    const { forge, records, statuses } = context;
    const status = statuses.get(epic.id);
    // It landed before Forge kept records.
    if (!records.has(epic.id) && (status ? status.state === "done" : this.history?.landed.has(epic.id))) return;
    const isListed = this.backlog.some(({ id }) => id === epic.id);
    // Other clones take over a task from the command line only once it has been pushed.
    const record = await records.update(epic, (known) => ({
      epic: !isListed && (known.epic || known.commit) ? epic : undefined,
    }));
    if (!status && !isListed) forge.request({ type: "epic_queued", spec: epic });
    if (!record.finished) this.restoreAdditions(epic);

    if (this.usesPulls) await followPull(context, epic);
    const issue = issueOf(context.host, epic);
    if (issue && !record.finished) await followIssue(context, epic, issue);
    await records.update(epic, ({ outcome }) => ({
      // Of an outcome that came during these steps, the next look reports.
      finished: (outcome?.kind === "done" && record.outcome?.kind === "done") || undefined,
    }));
  }

  /** Gives this clone's journal the notes and answers that another clone got. */
  private restoreAdditions(epic: Epic): void {
    const { forge, records } = this.context;
    const known = new Set<string>();
    // The same words may answer two questions.
    const keyOf = (text?: string, question?: string) => JSON.stringify([text, question]);
    let asked: string | undefined;
    for (const event of forge.journal.events({ epic: epic.id })) {
      if (isEvent(event, "epic_queued")) known.clear();
      if (isEvent(event, "epic_outcome")) asked = event.question;
      if (isEvent(event, "epic_answered")) known.add(keyOf(event.answer, asked)).add(keyOf(event.answer));
      if (isEvent(event, "epic_told")) known.add(keyOf(event.note, event.question));
      if (isEvent(event, "epic_requeued") || isEvent(event, "epic_rejected")) known.add(keyOf(event.note));
    }
    for (const { text, question } of records.read(epic).additions)
      if (!known.has(keyOf(text, question))) forge.request({ type: "epic_told", epic: epic.id, note: text, question });
  }

  private listEpics(): Epic[] {
    const { records, statuses } = this.context;
    const requested = statuses.entries().flatMap(([, { requested, spec }]) => (requested ? spec : []));
    const all = [...records.listEpics(), ...requested, ...this.readBacklog()];
    return [...new Map(all.map((epic) => [epic.id, epic])).values()].filter(
      ({ id }) => this.only?.includes(id) ?? true,
    );
  }

  private readBacklog(): Epic[] {
    const { forge } = this.context;
    try {
      this.backlog = forge.redact(readBacklog(forge.home));
    } catch {
      // Someone may be editing it. The engine reports that, and also goes on with the last valid version.
    }
    return this.backlog;
  }

  private emitOnce(event: { type: string; epic?: string; notice: string; url?: string }): void {
    const key = `${event.epic} ${event.notice}`;
    if (!this.notices.has(key)) this.context.forge.emit(event);
    this.notices.add(key);
  }
}
