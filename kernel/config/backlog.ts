import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { Backlog, type Epic } from "../schema/epic.js";
import { readDocument, validate } from "./document.js";

export const BACKLOG_FILE = "studio/backlog.yaml";

export function readBacklog(home: string): Epic[] {
  const file = join(home, BACKLOG_FILE);
  return existsSync(file) ? validate(readDocument(file), Backlog).epics : [];
}

/** For those who ask again and again: it is parsed once for each save. */
export class BacklogFile {
  readonly file: string;
  private last?: { stamp: string; epics: Epic[] };

  constructor(private readonly home: string) {
    this.file = join(home, BACKLOG_FILE);
  }

  /** Differs after each save. */
  get stamp(): string {
    const stats = statSync(this.file, { throwIfNoEntry: false });
    return `${stats?.mtimeMs} ${stats?.size}`;
  }

  read(): Epic[] {
    const { stamp } = this;
    if (this.last?.stamp !== stamp) this.last = { stamp, epics: readBacklog(this.home) };
    return this.last.epics;
  }
}
