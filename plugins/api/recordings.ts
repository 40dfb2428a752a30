import type { Usage } from "forge-agent";
import type { ModelContext, ModelReply, ModelRequest } from "./models.js";

/** The `recordings` service. Recordings hold no headers, and their text is redacted. */
export interface Recordings {
  /** Where the files are. */
  readonly folder: string;
  /** Records one call. */
  add(request: ModelRequest, model: string, reply: ModelReply, epic?: string): Promise<void>;
  /** Adds to the recent calls. The oldest are deleted once `recordings.max_mb` is reached. */
  keep(calls: readonly RecordedCall[]): void;
  /** Stores calls under a name. They stay until that name is pinned again. */
  pin(name: string, calls: readonly RecordedCall[]): void;
  /** The latest calls that pass `filter`, oldest first. */
  read(limit?: number, filter?: (call: RecordedCall, isPinned: boolean) => boolean): RecordedCall[];
  /** The latest calls that decided something. Half are pinned ones, so that a replay shows slow drift too. */
  decisions(limit: number): RecordedCall[];
  /** Sends a recorded request again, with this project's prompts and models. No tool is run. */
  replay(call: RecordedCall, context: ModelContext): Promise<{ decision?: string; usage: Usage }>;
}

/** One recorded request to a model, and its reply. */
export interface RecordedCall {
  time: string;
  epic?: string;
  model: string;
  /** Which variant of the role's prompt was sent. Absent if the caller wrote its own. */
  variant?: { builds: boolean; small: boolean };
  /** The role's `ending` at the time. */
  ending?: string;
  /** The request, without the settings that came from the role. A replay takes those from the current role. */
  turn: { role: string; system: string; messages: unknown[]; [field: string]: unknown };
  reply: { text: string; calls: { name: string; [field: string]: unknown }[] };
  /** What the reply decided: the tools that it called, or its verdict. */
  decision?: string;
}
