import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { Backlog, type Epic } from "../schema/epic.js";
import type { Redactor } from "../secrets/redactor.js";
import { validate } from "./document.js";
import { readDocument } from "./read-document.js";
import { findYaml, yamlNames } from "./text.js";

/** The backlog's path in a project. */
export const BACKLOG_FILE = "studio/backlog.yaml";

/** Reads and validates a project's backlog. Returns no epics if it has none. */
export function readBacklog(home: string): Epic[] {
  const file = findYaml(join(home, BACKLOG_FILE));
  return existsSync(file) ? validate(readDocument(file), Backlog).epics : [];
}

/** Reads the backlog, and parses it again only when the file has changed. */
export class BacklogFile {
  private last?: { stamp: string; epics: Epic[] };

  /** The epics are redacted as the journal's copies are, so that the two compare equal. */
  constructor(
    private readonly home: string,
    private readonly redactor: Redactor,
  ) {}

  get file(): string {
    return findYaml(join(this.home, BACKLOG_FILE));
  }

  /** A value that changes each time the file is saved. */
  get stamp(): string {
    return yamlNames(join(this.home, BACKLOG_FILE))
      .map((file) => statSync(file, { throwIfNoEntry: false }))
      .map((stats) => `${stats?.mtimeMs} ${stats?.size}`)
      .join();
  }

  read(): Epic[] {
    const { stamp } = this;
    if (this.last?.stamp !== stamp) this.last = { stamp, epics: this.redactor.data(readBacklog(this.home)) };
    return this.last.epics;
  }
}
