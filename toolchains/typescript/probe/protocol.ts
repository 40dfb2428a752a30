/** What one run asks of the probe. */
export interface ProbeRequest {
  /** What loads the probe into every Node process. */
  nodeOptions: string;
  /** The folder on PATH whose `node` puts those options back where a script replaced them. */
  shims: string;
  /** Kept from one run to the next. */
  cache: string;
  /** The absolute paths of the test files to run. Absent: all that the project selects. */
  files?: string[];
  /** A regular expression for the ends of the names of the tests to run in them. Absent: all. */
  titles?: string;
}

export interface Reported {
  file?: string;
  /** Suites, then the test's own name. Empty for the file itself. */
  names: string[];
  status: "passed" | "failed" | "skipped";
  line?: number;
  message?: string;
  ms?: number;
  /** It stands for a file or a suite whose tests could not start. */
  load?: boolean;
}

/** The process that tap started for one test file. */
export interface TapProcess {
  file: string;
  failed: boolean;
  /** The end of its standard error. */
  errors: string;
}

export type ProbeEvent =
  | { type: "began" }
  | { type: "ended"; tests: Reported[] }
  | { type: "left"; file: string }
  | { type: "tap"; text: string; from?: TapProcess }
  | { type: "exit"; code: number };
