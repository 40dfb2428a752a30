import type { Reading } from "../contracts/toolchain.js";
import type { Change } from "../git/change.js";
import type { Host } from "../host/host.js";
import type { Demands, NotChecked } from "../schema/receipt.js";
import type { Suite } from "./suite.js";

/** The state of one project's proof. Steps add what they skip to `notChecked`. */
export interface ProofContext {
  host: Host;
  suite: Suite;
  /** The change, with paths relative to the project. */
  change: Change;
  demands: Demands;
  /** False for one subtask's share of an epic. */
  whole: boolean;
  reading: Reading;
  /** What the steps of one proof share, over all its projects. */
  store: Map<string, unknown>;
  notChecked: NotChecked[];
}
