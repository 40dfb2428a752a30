import type { Change } from "../git/change.js";
import type { Host } from "../host/host.js";
import type { Demands, Finding, NotChecked } from "../schema/receipt.js";
import { pathIn } from "../site/parts.js";
import type { Run, Suite } from "./suite.js";
import type { Overlay, Reading, TestResult } from "./toolchain.js";

/** One project's share of a proof: what its steps read, and where they say what they skipped. */
export interface Trial {
  host: Host;
  suite: Suite;
  /** The change, with paths relative to the project. */
  change: Change;
  demands: Demands;
  /** False for one subtask's share of an epic. */
  whole: boolean;
  reading: Reading;
  /** Whether `changes_tests` names this file. */
  allows(path: string | undefined): boolean;
  notChecked: NotChecked[];
}

export const finding = (
  code: string,
  severity: Finding["severity"],
  message: string,
  more: Partial<Finding> = {},
): Finding => ({
  check: "proof",
  code,
  severity,
  message,
  ...more,
});

export const placeOf = ({ file, line, message }: TestResult): Partial<Finding> => ({ file, line, evidence: message });

export const byId = (run: Run): Map<string, TestResult> => new Map(run.tests.map((test) => [test.id, test]));

export const changedPaths = ({ change, suite }: Trial, ...roles: string[]): string[] =>
  change.files.map(({ path }) => path).filter((path) => roles.includes(suite.part.toolchain.roleOf(path)));

/** The id of the tree that an overlay describes. */
export function treeOf({ host, suite, change }: Trial, { restore = [], edits = {} }: Overlay): Promise<string> {
  const placed = Object.entries(edits).map(([path, text]) => [pathIn(suite.part, path), text]);
  const paths = restore.map((path) => pathIn(suite.part, path));
  return host.repository.edit(change.head.id, Object.fromEntries(placed), { from: change.base.id, paths });
}
