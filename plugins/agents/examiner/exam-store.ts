import type { Forge } from "forge-agent";
import type { ModelContext } from "forge-agent/api";
import { digest, withInnermostDeadlinePaused } from "#kernel";
import { Exam } from "#shared";
import { type Brief, writeExam } from "./write-exam.js";

/** The prefix for `forge verify`. No epic can have this id. */
const NO_EPIC = "exam/-/";

const latestKey = (key: string): string => key.replace(/[^/]*$/, "latest");

/** A new exam may miss a fault that the last one found. Those tests stay, and are ruled on again under the new task. */
function withKnownFaults(exam: Exam, earlier?: Exam): Exam {
  const kept = (earlier?.files ?? []).flatMap((file) => {
    const faults = Object.entries(file.rulings).filter(([, { verdict }]) => verdict === "code_wrong");
    const rulings = Object.fromEntries(faults.map(([id, ruling]) => [id, { ...ruling, about: [] }]));
    return faults.length > 0 ? { ...file, rulings } : [];
  });
  const added = exam.files.filter(({ content }) => !kept.some((file) => file.content === content));
  const criteria = new Set([...exam.criteria, ...kept.flatMap(({ criterion }) => criterion ?? [])]);
  return { criteria: [...criteria], files: [...added, ...kept] };
}

/** Keeps each task's exam in the journal, which no sandbox can read, so that every attempt meets the same tests. */
export class ExamStore {
  private readonly writing = new Map<string, Promise<Exam>>();

  constructor(private readonly forge: Forge) {}

  /** An epic keeps its exam until a person sends it back. Outside an epic, the same brief gets the same exam. */
  keyOf(epic: string | undefined, { task, base, signatures }: Brief): string {
    if (!epic) return `${NO_EPIC}${digest([task, base, signatures])}`;
    return `exam/${epic}/${digest([task.title, task.description, task.acceptance, this.lastSentBack(epic)])}`;
  }

  lastSentBack(epic: string): number | undefined {
    const events = [...this.forge.journal.events({ epic })];
    return events.findLast(({ type }) => type === "epic_requeued" || type === "epic_rejected")?.seq;
  }

  get(key: string): Exam | undefined {
    const stored = this.forge.journal.blobs.get(key);
    return stored ? Exam.parse(JSON.parse(stored)) : undefined;
  }

  /** The last exam of the same epic, even if its task has changed since. */
  latest(key: string): Exam | undefined {
    return key.startsWith(NO_EPIC) ? undefined : this.get(latestKey(key));
  }

  async getOrWrite(key: string, brief: Brief, context: ModelContext): Promise<Exam> {
    // If an earlier call fails, this one meets the same error and reports it.
    await withInnermostDeadlinePaused(async () => this.writing.get(key)?.catch(() => {}));
    const stored = this.get(key);
    if (stored) return stored;
    const written = writeExam(this.forge, brief, context).then((exam) =>
      this.put(key, withKnownFaults(exam, this.latest(key))),
    );
    this.writing.set(key, written);
    return written.finally(() => this.writing.delete(key));
  }

  put(key: string, exam: Exam): Exam {
    // An epic can be requeued for a new exam. `forge verify` would be left with the empty one.
    const isWorthKeeping = exam.files.length > 0 || !key.startsWith(NO_EPIC);
    if (isWorthKeeping) this.forge.journal.blobs.putSync(key, JSON.stringify(exam));
    if (!key.startsWith(NO_EPIC)) this.forge.journal.blobs.putSync(latestKey(key), JSON.stringify(exam));
    return exam;
  }
}
