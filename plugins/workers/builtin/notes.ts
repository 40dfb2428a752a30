import { type Attempt, type Forge, isEvent } from "forge-agent";

/** The notes that the user sends with `forge tell` while an attempt runs. */
export class Notes {
  /** The worker was given every note up to the event with this `seq`. */
  heard: number;

  constructor(
    private readonly journal: Forge["journal"],
    private readonly attempt: Attempt,
  ) {
    this.heard = attempt.heard ?? journal.lastSeq;
  }

  /** Returns the notes that have come since the last call, as a message for the worker. Empty if there are none. */
  take(): string {
    const events = [...this.journal.events({ epic: this.attempt.epic.id, after: this.heard })];
    this.heard = events.at(-1)?.seq ?? this.heard;
    const notes = events.filter((event) => isEvent(event, "epic_told"));
    return notes.map(({ note }) => `The user has just added this to the task: ${note}`).join("\n");
  }
}
