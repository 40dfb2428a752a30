import type { JournalEvent } from "forge-agent";
import { isKernelEvent } from "#kernel";
import { sanitizeText, shorten } from "#shared";
import { formatEvent } from "../cli/format-event.js";
import type { Tone } from "./graph.js";

export interface TimelineEntry {
  seq: number;
  time: string;
  epic?: string;
  subtask?: string;
  text: string;
  tone: Tone;
}

const MAX_TEXT = 1200;
const TONES: Record<string, Tone> = { done: "good", pass: "good", escalated: "waits", review: "waits" };

/** Sanitizes and shortens untrusted text for the page. */
export const truncate = (text: string, most = MAX_TEXT): string => sanitizeText(shorten(text, most));

/** Describes an event as the terminal does. Returns undefined for events that aren't shown. */
export function toTimelineEntry(event: JournalEvent): TimelineEntry | undefined {
  const { seq, time, epic, subtask } = event;
  const text = describeDecision(event) ?? formatEvent({ ...event, epic: undefined, subtask: undefined });
  return text ? { seq, time, epic, subtask, text: truncate(text), tone: toneOf(event) } : undefined;
}

function describeDecision(event: JournalEvent): string | undefined {
  if (!isKernelEvent(event)) return undefined;
  if (event.type === "epic_approved") return `approved at ${event.commit.slice(0, 10)}`;
  if (event.type === "epic_reverted") return `reverted by ${event.commit.slice(0, 10)}`;
  if (event.type !== "epic_rejected" && event.type !== "epic_requeued") return undefined;
  return [event.type.replace("epic_", ""), event.note].filter(Boolean).join(": ");
}

function toneOf({ type, kind, verdict }: JournalEvent): Tone {
  if (type === "epic_outcome" || type === "attempt_finished") return TONES[`${kind ?? verdict}`] ?? "bad";
  return type === "completion_mismatch" || type === "epic_outcome_lie_prevented" ? "bad" : "quiet";
}
