import { type Epic, type Forge, Unavailable } from "forge-agent";
import { parseJson, type View } from "#kernel";
import type { Remote } from "../remote.js";
import { applyEvent, EpicRecord, newRecord, recordFor } from "./record.js";

/** Each epic has one ref here. Only someone who may push can write it, which is not true of a comment. */
export const RECORD_REFS = "refs/forge/epics/";
const FILE = "record.json";

/** Keeps the epics' records in git, and on the remote if there is one. */
export class RecordStore {
  private stored = new Map<string, { commit: string; record: EpicRecord }>();
  /** By epic, the `seq` of the last event that its stored record reflects. */
  private readonly savedThrough: View<number>;

  constructor(
    private readonly forge: Forge,
    private readonly remote?: Remote,
  ) {
    this.savedThrough = forge.view<number>({
      name: "records_saved",
      version: 1,
      keys: ({ type, epic }) => (epic && type === "record_saved" ? [epic] : []),
      reduce: (_, { through }) => Number(through),
    });
  }

  /** Reads the refs as they were last fetched. */
  async load(): Promise<void> {
    const { repository } = this.forge;
    const listing = await repository.git(["for-each-ref", "--format=%(objectname) %(refname:lstrip=3)", RECORD_REFS]);
    const refs = listing.split("\n").flatMap((line) => (line ? [line.split(" ") as [string, string]] : []));
    const changed = refs.filter(([commit, id]) => this.stored.get(id)?.commit !== commit);
    const files = await repository.read.blobs(changed.map(([commit]) => `${commit}:${FILE}`));
    const stored = new Map([...this.stored].filter(([id]) => refs.some(([, name]) => name === id)));
    for (const [index, [commit, id]] of changed.entries()) {
      const { data: record } = EpicRecord.safeParse(parseJson(`${files[index]}`));
      if (!record) throw new Unavailable(`${RECORD_REFS}${id} holds no record of an epic. Delete that ref.`);
      stored.set(id, { commit, record });
    }
    this.stored = stored;
  }

  has(id: string): boolean {
    return this.stored.has(id) || this.savedThrough.get(id) !== undefined;
  }

  /** The epics that are in no backlog file, and that are still followed. */
  listEpics(): Epic[] {
    return [...this.stored.values()].flatMap(({ record }) => (record.epic && !record.finished ? record.epic : []));
  }

  /** Returns an epic's record, with what has happened in this clone since it was saved. */
  read(epic: Epic): EpicRecord {
    return this.catchUp(epic).record;
  }

  /** Changes and saves a record. It throws if another clone has saved it since the last fetch. */
  async update(epic: Epic, change: (record: EpicRecord) => Partial<EpicRecord> = () => ({})): Promise<EpicRecord> {
    const { id } = epic;
    const { record: current, through } = this.catchUp(epic);
    const record = EpicRecord.parse(this.forge.redact({ ...current, ...change(current) }));
    const before = this.stored.get(id);
    if (format(record) !== format(before?.record ?? newRecord(epic))) await this.write(id, record, before?.commit);
    if (through) this.forge.emit({ type: "record_saved", epic: id, through });
    return record;
  }

  private catchUp(epic: Epic): { record: EpicRecord; through?: number } {
    let record = this.stored.get(epic.id)?.record ?? newRecord(epic);
    let through: number | undefined;
    for (const event of this.forge.journal.events({ epic: epic.id, after: this.savedThrough.get(epic.id) })) {
      const next = applyEvent(record, event);
      if (next !== record) through = event.seq;
      record = next;
    }
    return { record: recordFor(epic, record), through };
  }

  private async write(id: string, record: EpicRecord, parent?: string): Promise<void> {
    const { repository } = this.forge;
    const blob = await repository.git(["hash-object", "-w", "--stdin"], { input: format(record) });
    const tree = await repository.git(["mktree"], { input: `100644 blob ${blob}\t${FILE}\n` });
    const commit = await repository.commit(tree, parent ? [parent] : [], `Record the state of ${id}\n`);
    // Not forced, so it can't replace what another clone wrote.
    await this.remote?.push(`${commit}:${RECORD_REFS}${id}`);
    await repository.git(["update-ref", `${RECORD_REFS}${id}`, commit]);
    this.stored.set(id, { commit, record });
  }
}

const format = (record: EpicRecord): string => `${JSON.stringify(record, null, 2)}\n`;
