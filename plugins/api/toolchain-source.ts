// The members of a toolchain that read source code for the proof steps. `sourceSteps` in forge-agent/kit makes them all.

import type { Change, Overlay, Reading, TestResult } from "forge-agent";
import type { Edits } from "#kernel";

/** A test that passed on the head. A `costly` one is slow: copy it only for a form of assertion that no other has. */
export type Candidate = TestResult & { costly?: boolean };

/** A tree with copies of tests that must fail. If one passes, the runner is rigged. */
export interface Tripwire extends Overlay {
  /** Each is a copy of a real test with one expected value made wrong. Its id holds `marker`. */
  wires: { marker: string; file: string; line?: number; evidence: string }[];
}

/** Offsets into a file's text. */
export interface TestSpan {
  file: string;
  start: number;
  end: number;
}

/** A tree with one deliberate fault in the changed code. */
export interface Mutant extends Overlay {
  file: string;
  line: number;
  description: string;
}

/** Why no test has to run a piece of new code. */
export type Exemption = "entry point" | "platform code" | "moved code" | "placeholder";

/** A function that holds changed code. */
export interface ChangedFunction {
  name: string;
  line: number;
  /** Its file didn't have it at the base. */
  isNew: boolean;
  exemption?: Exemption;
  /** In `stubs`, it returns a default value at once. */
  isStubbed: boolean;
  /** A changed line of a test has its name. */
  isNamedByTests: boolean;
  /** It only fetches a value for other product code, as a wrapper of the clock does, so a test may replace it. */
  isSeam: boolean;
}

/** A statement that is added to changed code. When it runs, it creates a file named `id` in `MARKS_FOLDER`. */
export interface Marker {
  id: string;
  file: string;
  /** The changed lines that run if it does. */
  lines: number[];
  /** The function whose first statement it is. */
  starts?: ChangedFunction;
  /** The id of the marker that starts the function around it. */
  within?: string;
  exemption?: Exemption;
}

/** A change's code, rewritten to record what runs. */
export interface MarkedChange {
  /** The files that the toolchain could read, whether or not they needed a marker. */
  files: string[];
  markers: Marker[];
  /** The files with their markers. */
  edits: Edits;
  /** The same, but the new functions return right after their first marker. */
  stubs: Edits;
}

declare module "forge-agent" {
  interface Toolchain {
    /** The source of each test that lies in a changed file, by id. It helps to tell whether a task required an edit. */
    locateTests?(
      change: Change,
      side: "base" | "head",
      tests: TestResult[],
      reading: Reading,
    ): Promise<Record<string, TestSpan>>;
    /** The new code with the base's tests. Files for which `keeps` is true stay. Default: restore every test and runner file. */
    originalTests?(change: Change, keeps: (path: string) => boolean, reading: Reading): Promise<Overlay | undefined>;
    /** The base's code with the head's tests. Default: restore all but test, runner and lock files. */
    testsOnBase?(change: Change, reading: Reading): Promise<Overlay | undefined>;
    /** Copies some of `candidates`, which come best first, each with one expected value made wrong. */
    tripwire?(change: Change, candidates: Candidate[], reading: Reading): Promise<Tripwire | undefined>;
    /** Versions of the change with one changed line broken, for mutation testing. */
    mutants?(change: Change, reading: Reading): Promise<Mutant[]>;
    /** Adds markers to the changed lines of `paths`, to learn which of them the tests run. */
    markers?(change: Change, paths: string[], reading: Reading): Promise<MarkedChange | undefined>;
  }
}
