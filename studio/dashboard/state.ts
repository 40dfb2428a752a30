import { basename } from "node:path";
import type { Forge, JournalEvent } from "forge-agent";
import type { Session } from "#internal";
import { type EpicSummary, readOverviewTolerantly } from "../overview.js";
import { type Card, readActivity } from "./activity.js";
import { listEngineContainers } from "./containers.js";
import { drawWorkflow } from "./graph.js";
import { toTimelineEntry, truncate } from "./timeline.js";

export type State = Awaited<ReturnType<typeof readDashboardState>>;
export type Row = ReturnType<typeof toEpicRow>;

const LATEST_EVENTS = 200;
const SHOWN = { epics: 25, cards: 12, moments: 12, hours: 24, models: 12, standings: 12 };
const DAY_MS = 24 * 3600 * 1000;

/** Reads the data for the main page, from views and the latest events. Every list is capped. */
export async function readDashboardState(session: Session) {
  const { forge } = session;
  const seq = forge.journal.lastSeq;
  const { target, engine, epics, problem } = await readOverviewTolerantly(session);
  const { run, readCards } = readActivity(forge);
  const latest = [...forge.journal.events({ after: Math.max(0, seq - LATEST_EVENTS) })].reverse();
  const newestFirst = epics.toSorted(({ since: a = "" }, { since: b = "" }) => Number(a < b) - Number(a > b));
  const where = (...states: EpicSummary["state"][]) => newestFirst.filter(({ state }) => states.includes(state));
  const toList = (all: EpicSummary[]) => ({ count: all.length, rows: all.slice(0, SHOWN.epics).map(toEpicRow) });
  const yesterday = new Date(Date.now() - DAY_MS).toISOString();

  const cards = where("running", "interrupted", "escalated")
    .toSorted((a, b) => Number(b.state === "running") - Number(a.state === "running"))
    .slice(0, SHOWN.epics)
    .flatMap(({ id: epic, state }) =>
      readCards(epic).map((card) => ({
        ...card,
        epic,
        title: truncate(card.title, 120),
        // Attempts that an earlier engine started are no longer running.
        live: card.live.filter(({ since }) => state === "running" && since >= (run.started?.time ?? "")),
      })),
    );
  return {
    seq,
    project: basename(session.project.root),
    target,
    engine,
    problem,
    paused: engine !== null && run.paused,
    run: run.started,
    waiting: toList(where("escalated")),
    landed: { ...toList(where("done")), today: where("done").filter(({ since = "" }) => since >= yesterday).length },
    stopped: toList(
      where("shelved", "shelved_by_redteam", "error", "abandoned_pending", "interrupted", "unverified", "absent"),
    ),
    running: toList(where("running")),
    queued: toList(where("queued").toSorted((a, b) => b.priority - a.priority)),
    caught: { count: run.caught, rows: run.catches.map((one) => ({ ...one, message: truncate(one.message, 400) })) },
    workflow: drawWorkflow(epics),
    board: (["to do", "building", "proving", "proven"] as const).map((name) => {
      const all = cards.filter((card) => columnOf(card) === name);
      const shown = all.slice(0, SHOWN.cards).map(({ epic, id, title, attempts }) => ({ epic, id, title, attempts }));
      return { name, count: all.length, cards: shown };
    }),
    workers: cards.flatMap(({ epic, id: subtask, live }) =>
      live.map((attempt) => ({ ...attempt, epic, subtask, doing: lastToolCall(latest, epic, subtask, attempt.since) })),
    ),
    containers: engine && run.started?.isolation === "docker" ? await listEngineContainers(forge, engine) : undefined,
    costs: await readCosts(forge),
    trust: forge.has("trust") ? (await forge.use("trust")).standings().slice(0, SHOWN.standings) : [],
    moments: latest.flatMap((event) => toTimelineEntry(event) ?? []).slice(0, SHOWN.moments),
  };
}

export const toEpicRow = ({ id, title, state, stage, since, commit, message, advice }: EpicSummary) => ({
  id,
  title: truncate(title, 200),
  state,
  stage,
  since,
  commit,
  message: message && truncate(message, 600),
  advice: advice && truncate(advice, 600),
});

const columnOf = ({ integrated, live }: Card) => (integrated ? "proven" : (live[0]?.phase ?? "to do"));

function lastToolCall(latest: JournalEvent[], epic: string, subtask: string, since: string): string | undefined {
  const call = latest.find((one) => one.type === "tool_call" && one.epic === epic && one.subtask === subtask);
  return call && call.time >= since ? truncate([call.name, call.summary].filter(Boolean).join(" "), 160) : undefined;
}

async function readCosts(forge: Forge) {
  if (!forge.has("costs")) return undefined;
  const costs = await forge.use("costs");
  const by = (dimension: "model" | "hour") =>
    Object.entries(costs.by(dimension)).map(([name, spend]) => ({ name, ...spend }));
  return {
    total: costs.total(),
    models: by("model")
      .sort((a, b) => b.usd - a.usd)
      .slice(0, SHOWN.models),
    hours: by("hour").slice(-SHOWN.hours),
  };
}
