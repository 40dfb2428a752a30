import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Epic } from "forge-agent";
import { Backlog } from "#kernel";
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

/** Returns a value that changes each time the backlog is saved. */
export const readBacklogStamp = (home: string): string =>
  yamlNames(join(home, BACKLOG_FILE))
    .map((file) => statSync(file, { throwIfNoEntry: false }))
    .map((stats) => `${stats?.mtimeMs} ${stats?.size}`)
    .join();
