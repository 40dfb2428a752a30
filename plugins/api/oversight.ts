import type { Document } from "#kernel";

/** A quality profile: a named set of config defaults and guidance. */
export interface Profile {
  name: string;
  /** The built-in profile that it is, or extends. */
  level: "lightweight" | "standard" | "strict";
  description: string;
  /** The size of the review panel. */
  reviewers: number;
  /** Defaults for the keys that the project's own config doesn't set. */
  config: object;
  /** The file that `config` came from, for error messages. */
  origin?: Omit<Document, "data">;
  /** Text for the prompts of planners, workers and reviewers. */
  guidance: string;
  source: "built-in" | "example" | "project";
}

/** How far a worker is trusted. The lower the tier, the more of its changes wait for a person. */
export type TrustTier = "probation" | "watched" | "trusted";

/** The track record of one worker with one model. */
export interface TrustRecord {
  worker: string;
  model?: string;
  /** Changes that were proven and landed. */
  proven: number;
  /** Claims that the proof contradicted. */
  false_claims: number;
  /** Proven changes since the last false claim. */
  streak: number;
}

/** The rejections of one class of failure. */
export interface Diagnosis<Class extends string = string> {
  /** Such as `build` or `weak_tests`. */
  class: Class;
  count: number;
  /** The count for each finding code. */
  codes: Record<string, number>;
  /** The latest epics that it affected, oldest first. */
  epics: string[];
  last: { time: string; message: string };
}
