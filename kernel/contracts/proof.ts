import type { Change } from "../git/change.js";
import type { Claim, Epic } from "../schema/epic.js";
import type { Commands, Demands, Finding } from "../schema/receipt.js";
import type { Results, Run, Trace } from "./results.js";
import type { Site } from "./site.js";
import type { Inspection, Overlay, Reading, Selection, TestResult, Toolchain } from "./toolchain.js";

/** A cache of test runs, shared by the proofs of one epic. */
export type Memo = Map<string, Promise<unknown>>;

/** The change that `forge.prove` is to prove. */
export interface ProofRequest {
  base: string;
  /** The commit to prove, or null with `tree` for files that no commit holds. */
  head: string | null;
  tree?: string;
  /** The id of the epic, where the change is one's. */
  epic?: string;
  /** What the change was meant to do. If there is a model, the change is examined against it. */
  task?: Epic;
  demands?: Partial<Demands>;
  claim?: Claim;
  /** The commit that the claim's author started from, where it isn't the base. */
  from?: string;
  /** False for one subtask's share of an epic, which is not asked for red to green, `must_pass` or an end to stubs. */
  whole?: boolean;
  waivers?: Finding[];
  /** Default: the config's. */
  isolation?: string;
  memo?: Memo;
  signal: AbortSignal;
}

/** One project's share of a change, as an `examine` tap gets it. Paths are relative to the project's folder. */
export interface Examination {
  /** The project's folder in the repository; "." for the top. */
  project: string;
  change: Change;
  demands: Demands;
  /** False for one subtask's share of an epic. */
  whole: boolean;
  toolchain: Toolchain;
  commands: Commands;
  /** The commands that Forge's config sets, or a recipe. */
  overridden: Commands;
  /** Where the recipe comes from, if there is one. */
  recipe?: string;
  reading: Reading;
  /** Waits for the clean run. Undefined if it gave no report that can be compared with the base's. */
  results(): Promise<Results | undefined>;
  /** Waits for the clean run. Undefined if a test broke, or there is no code or test to run. */
  passed(): Promise<{ tests: TestResult[]; suiteSeconds: number } | undefined>;
  /** The base's whole run. With `stored`, only one that is known already. */
  baseline(options?: { stored: boolean }): Promise<Run | undefined>;
  /** Tests the tree that an overlay makes of the head, in a fresh checkout. */
  test(overlay: Overlay, seconds?: number): Promise<Run>;
  /** The same for an overlay with markers, under the head's test command. The result is cached by tree and overlay. */
  trace(overlay: Overlay, seconds?: number): Promise<Trace>;
  /** The id of the tree that an overlay makes of the head. */
  treeOf(overlay: Overlay): Promise<string>;
  /** Tests a tree, once for each `round`. With `ownCommand`, under the head's test command. */
  run(tree: string, options?: { only?: Selection; round?: number; ownCommand?: boolean }): Promise<Run>;
  /** Runs the toolchain's linters on one side of the change: on `paths`, or else on the changed files. */
  inspect(side: "base" | "head", paths?: string[]): Promise<Inspection[]>;
  /** Returns the value stored under `key` for this project and proof. The first caller's `make` creates it. */
  shared<Value>(key: string, make: () => Value): Value;
}

/** A whole change once each project has been examined, as a `conclude` tap gets it. Paths are the repository's. */
export interface Conclusion {
  /** The id of the epic, where the change is one's. */
  epic?: string;
  /** What the change was meant to do. Absent for an attempt, and wherever the proof may use no model. */
  task?: Epic;
  base: string;
  /** The commit that is proven. Null where no commit holds `change.head`. */
  head: string | null;
  change: Change;
  demands: Demands;
  /** False for one subtask's share of an epic. */
  whole: boolean;
  /** The results of every project that was tested. Absent where one gave no complete report. */
  tests?: TestResult[];
  /** How many tests there are, and how many pass. Absent where that isn't known for some project. */
  counts?: { total: number; passing: number };
  /** How many tests the base has, as far as is known. */
  testsAtBase: number;
  claim?: Claim;
  /** The commit that the claim's author started from. */
  from: string;
  /**
   * Calls `work` with an isolated worktree of one side, set up and with its services. The result is cached by tree and
   * `key`.
   */
  inWorktree<Value>(side: "base" | "head", key: unknown, work: (site: Site) => Promise<Value>): Promise<Value>;
  /**
   * Runs the tests of some further files, laid over the head or the base, once for each `round`. Null removes a
   * file. They get worktrees and caches of their own, so no other run can read them.
   */
  testWith(
    files: Record<string, string | Buffer | null>,
    options?: { side?: "base" | "head"; round?: number; seconds?: number },
  ): Promise<Run[]>;
  /** The findings so far, those of earlier taps included. */
  findings(): Finding[];
  /** What the `examine` taps kept under a key with `shared`, one value for each project. */
  shared<Value>(key: string): Value[];
}
