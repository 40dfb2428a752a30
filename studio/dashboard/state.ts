import { basename } from "node:path";
import type { Forge, JournalEvent, Session } from "forge-agent";
import { type EpicSummary, overviewDespiteBacklog } from "../overview.js";
import { activityOf, type Card } from "./activity.js";
import { containersOf } from "./containers.js";
import { workflowOf } from "./graph.js";
import { brief, momentOf } from "./timeline.js";

export type State = Awaited<ReturnType<typeof stateOf>>;
export type Row = ReturnType<typeof rowOf>;

const LATEST_EVENTS = 200;
const SHOWN = { epics: 25, cards: 12, moments: 12, hours: 24, models: 12, standings: 12 };
const DAY_MS = 24 * 3600 * 1000;

/** All that the first view shows. It reads views and the latest events, and each list that could grow is cut. */
export async function stateOf(session: Session) {
  const { forge } = session;
  const seq = forge.journal.lastSeq;
  const { target, engine, epics, problem } = await overviewDespiteBacklog(session);
  const { run, cardsOf } = activityOf(forge);
  const latest = [...forge.journal.events({ after: Math.max(0, seq - LATEST_EVENTS) })].reverse();
  const newestFirst = epics.toSorted(({ since: a = "" }, { since: b = "" }) => Number(a < b) - Number(a > b));
  const where = (...states: EpicSummary["state"][]) => newestFirst.filter(({ state }) => states.includes(state));
  const listOf = (all: EpicSummary[]) => ({ count: all.length, rows: all.slice(0, SHOWN.epics).map(rowOf) });
  const yesterday = new Date(Date.now() - DAY_MS).toISOString();

  const cards = where("running", "interrupted", "escalated")
    .toSorted((a, b) => Number(b.state === "running") - Number(a.state === "running"))
    .slice(0, SHOWN.epics)
    .flatMap(({ id: epic, state }) =>
      cardsOf(epic).map((card) => ({
        ...card,
        epic,
        title: brief(card.title, 120),
        // What a dead engine had started is no longer at work.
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
    waiting: listOf(where("escalated")),
    landed: { ...listOf(where("done")), today: where("done").filter(({ since = "" }) => since >= yesterday).length },
    stopped: listOf(
      where("shelved", "shelved_by_redteam", "error", "abandoned_pending", "interrupted", "unverified", "absent"),
    ),
    running: listOf(where("running")),
    queued: listOf(where("queued").toSorted((a, b) => b.priority - a.priority)),
    caught: { count: run.caught, rows: run.catches.map((one) => ({ ...one, message: brief(one.message, 400) })) },
    workflow: workflowOf(epics),
    board: (["to do", "building", "proving", "proven"] as const).map((name) => {
      const all = cards.filter((card) => columnOf(card) === name);
      const shown = all.slice(0, SHOWN.cards).map(({ epic, id, title, attempts }) => ({ epic, id, title, attempts }));
      return { name, count: all.length, cards: shown };
    }),
    workers: cards.flatMap(({ epic, id: subtask, live }) =>
      live.map((attempt) => ({ ...attempt, epic, subtask, doing: lastToolOf(latest, epic, subtask, attempt.since) })),
    ),
    containers: engine && run.started?.isolation === "docker" ? await containersOf(forge, engine) : undefined,
    costs: await costsOf(forge),
    trust: forge.has("trust") ? (await forge.use("trust")).standings().slice(0, SHOWN.standings) : [],
    moments: latest.flatMap((event) => momentOf(event) ?? []).slice(0, SHOWN.moments),
  };
}

export const rowOf = ({ id, title, state, stage, since, commit, message, advice }: EpicSummary) => ({
  id,
  title: brief(title, 200),
  state,
  stage,
  since,
  commit,
  message: message && brief(message, 600),
  advice: advice && brief(advice, 600),
});

const columnOf = ({ gathered, live }: Card) => (gathered ? "proven" : (live[0]?.phase ?? "to do"));

function lastToolOf(latest: JournalEvent[], epic: string, subtask: string, since: string): string | undefined {
  const call = latest.find((one) => one.type === "tool_call" && one.epic === epic && one.subtask === subtask);
  return call && call.time >= since ? brief([call.name, call.summary].filter(Boolean).join(" "), 160) : undefined;
}

async function costsOf(forge: Forge) {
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
