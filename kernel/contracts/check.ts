/** A static check, as `forge.addCheck` takes it. */
export interface Check {
  name: string;
  /** The URL of a `CheckModule`, or with `perFile` of a `PerFileCheckModule`. */
  module: string;
  /** Plain data for the module. */
  options?: unknown;
  /** Its files are spread over the threads, and parsed once for all such checks. */
  perFile?: boolean;
  /** `epic`: asked of a whole change, not of one subtask's share. */
  scope?: "subtask" | "epic";
}
