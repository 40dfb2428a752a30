import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Database, RootDatabase } from "lmdb";
import { UsageError } from "../errors.js";
import { requireDiskSpace } from "../process/disk.js";
import type { JournalEvent, KernelEvent, PluginEvent, Scope } from "../schema/events.js";
import { Redactor } from "../secrets/redactor.js";
import { type Blobs, openBlobs } from "./blobs.js";
import { Locks } from "./locks.js";
import { closeStore, makePrivateFolder, openStore } from "./store.js";

const JOURNAL_FORMAT = 1;

/** A table of rows that follows the journal. Raise `version` to have it built again from the first event. */
export interface ViewDefinition<Row> {
  name: string;
  version: number;
  /** The keys of the rows that an event changes. */
  keys(event: JournalEvent): string[];
  /** The row after the event; undefined removes it. */
  reduce(row: Row | undefined, event: JournalEvent, key: string): Row | undefined;
}

/** Rows that are derived from the journal's events, as `forge.view` returns them. */
export interface View<Row> {
  get(key: string): Row | undefined;
  /** Every row whose key starts with `prefix`, in the order of their keys. */
  entries(prefix?: string): [string, Row][];
}

/** The append-only list of events that is Forge's only source of truth. Any process may open it. */
export class Journal {
  readonly locks: Locks;
  readonly blobs: Blobs;
  private readonly root: RootDatabase;
  private readonly log: Database<JournalEvent, number>;
  private readonly byEpic: Database<true, [string, number]>;
  private readonly rows: Database<unknown, string>;
  private readonly meta: Database<number, string>;
  private readonly views = new Map<string, ViewDefinition<unknown>>();

  constructor(
    private readonly folder: string,
    private readonly redactor = new Redactor(),
  ) {
    makePrivateFolder(folder);
    const ignore = join(folder, ".gitignore");
    // The file may be empty, if the disk was full when it was written.
    if (!statSync(ignore, { throwIfNoEntry: false })?.size) {
      requireDiskSpace(folder);
      writeFileSync(ignore, "*\n");
    }
    this.root = openStore(join(folder, "journal"), { encoding: "json", overlappingSync: false });
    const table = <V, K extends string | number | [string, number]>(name: string) =>
      this.root.openDB<V, K>({ name, encoding: "json" });
    this.log = table("events");
    this.byEpic = table("events_by_epic");
    this.rows = table("views");
    this.meta = table("meta");
    this.blobs = openBlobs(table("blobs"), redactor);
    this.locks = new Locks(table("locks"));
    const format = this.meta.get("format");
    if (format === undefined) this.meta.putSync("format", JOURNAL_FORMAT);
    else if (format > JOURNAL_FORMAT)
      throw new UsageError(
        `${folder} holds a journal of format ${format}, from a newer Forge. Upgrade Forge to open it.`,
      );
  }

  get lastSeq(): number {
    this.root.resetReadTxn();
    const [seq = 0] = this.log.getKeys({ reverse: true, limit: 1 });
    return seq;
  }

  /** Redacts and appends, and brings the views up to date, in one durable transaction. */
  append(...events: ((KernelEvent & Scope) | PluginEvent)[]): JournalEvent[] {
    const redacted = this.redactor.data(events);
    return this.root.transactionSync(() => {
      const [last = 0] = this.log.getKeys({ reverse: true, limit: 1 });
      const recorded = redacted.map((event, index) => {
        const stamp = { seq: last + index + 1, time: new Date().toISOString() };
        const entry: JournalEvent = { ...stamp, ...event, ...stamp };
        this.log.putSync(entry.seq, entry);
        if (entry.epic !== undefined) this.byEpic.putSync([entry.epic, entry.seq], true);
        return entry;
      });
      for (const view of this.views.values()) this.catchUp(view);
      return recorded;
    });
  }

  /** Reads lazily, oldest first. */
  events({ after = 0, epic }: { after?: number; epic?: string } = {}): Iterable<JournalEvent> {
    this.root.resetReadTxn();
    if (epic === undefined) return this.log.getRange({ start: after + 1 }).map(({ value }) => value);
    const range = { start: [epic, after + 1], end: [epic, Number.MAX_SAFE_INTEGER] };
    return this.byEpic.getKeys(range).map(([, seq]) => this.log.get(seq) as JournalEvent);
  }

  view<Row>(definition: ViewDefinition<Row>): View<Row> {
    const name = viewName(definition);
    this.views.set(name, definition);
    // Another process may have appended without knowing this view.
    const current = () => {
      if (this.lastSeq > (this.meta.get(name) ?? 0)) this.root.transactionSync(() => this.catchUp(definition));
      return this.rows as Database<Row, string>;
    };
    return {
      get: (key) => current().get(name + key),
      entries: (prefix = "") => [
        ...current()
          .getRange({ start: name + prefix, end: `${name}${prefix}\u{10ffff}` })
          .map(({ key, value }): [string, Row] => [key.slice(name.length), value]),
      ],
    };
  }

  close(): Promise<void> {
    return closeStore(this.root, join(this.folder, "journal"));
  }

  private catchUp(view: ViewDefinition<unknown>): void {
    const name = viewName(view);
    let seen = this.meta.get(name) ?? 0;
    for (const { value: event } of this.log.getRange({ start: seen + 1 })) {
      for (const key of view.keys(event)) {
        const row = view.reduce(this.rows.get(name + key), event, key);
        if (row === undefined) this.rows.removeSync(name + key);
        else this.rows.putSync(name + key, row);
      }
      seen = event.seq;
    }
    this.meta.putSync(name, seen);
  }
}

const viewName = ({ name, version }: { name: string; version: number }): string => `${name}@${version}/`;
