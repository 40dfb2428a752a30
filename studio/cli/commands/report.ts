import { type Forge, isEvent, type JournalEvent } from "forge-agent";
import { counted } from "#shared";
import { dollars, formatCost } from "../../format-cost.js";
import { readOverview } from "../../overview.js";
import { type Call, textOption } from "../call.js";
import { sanitizeLine } from "../terminal.js";
import { parseTime } from "../time.js";

export async function run(call: Call): Promise<void> {
  const since = parseTime("--since", textOption(call, "since") ?? "24h", -1).toISOString();
  const session = await call.open();
  const { epics } = await readOverview(session);
  const { caught, spent } = tallyEvents(readEventsSince(session.forge.journal, since));
  const recent = epics.filter((epic) => (epic.since ?? "") >= since);
  const landed = recent.filter(({ state }) => state === "done");
  const waiting = epics.filter(({ state }) => state === "escalated");
  const stopped = recent.filter(({ state, advice }) => advice && state !== "done" && state !== "escalated");
  const sections = {
    "Waiting for you": waiting.map(({ id, message, advice }) => `${id}: ${message} ${advice}`),
    Landed: landed.map(({ id, title, commit }) => `${id}: ${title} (${commit?.slice(0, 10)})`),
    "False claims caught": caught.map(({ epic, message }) => `${epic}: ${message}`),
    "Not done": stopped.map(({ id, state, message, advice }) => `${id} is ${state}: ${message} ${advice}`),
  };
  const lines = Object.entries(sections).flatMap(([title, items]) => formatSection(title, items));
  call.print(
    { since, landed, waiting, stopped, caught, spent },
    [`Since ${since}`, "", ...lines, formatSpending(spent)].join("\n"),
  );
}

function tallyEvents(events: Iterable<JournalEvent>) {
  const caught: JournalEvent[] = [];
  const spent = { calls: 0, usd: 0, estimated_usd: 0, unpriced_calls: 0, fallback_calls: 0 };
  for (const event of events) {
    if (isEvent(event, "completion_mismatch") || isEvent(event, "epic_outcome_lie_prevented")) caught.push(event);
    if (event.type !== "model_call") continue;
    spent.calls++;
    if (typeof event.usd !== "number") spent.unpriced_calls++;
    else spent[event.estimate ? "estimated_usd" : "usd"] += event.usd;
    if (event.fallback_rate) spent.fallback_calls++;
  }
  return { caught, spent };
}

const formatSection = (title: string, items: string[]): string[] =>
  items.length > 0 ? [`${title} (${items.length})`, ...items.map((item) => `  ${sanitizeLine(item)}`), ""] : [];

function formatSpending(spent: ReturnType<typeof tallyEvents>["spent"]): string {
  const { calls, usd, estimated_usd, unpriced_calls, fallback_calls } = spent;
  const cost = formatCost({ usd, estimated: fallback_calls > 0, incomplete: unpriced_calls > 0 });
  const subscription = estimated_usd > 0 ? `, and about ${dollars(estimated_usd)} on a subscription` : "";
  return `${counted(calls, "model call")}, ${cost}${subscription}.`;
}

/** The journal is in time order, so a binary search finds the first event. */
function readEventsSince(journal: Forge["journal"], since: string): Iterable<JournalEvent> {
  let low = 0;
  let high = journal.lastSeq;
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    const [event] = journal.events({ after: middle });
    if ((event?.time ?? since) < since) low = middle + 1;
    else high = middle;
  }
  return journal.events({ after: low });
}
