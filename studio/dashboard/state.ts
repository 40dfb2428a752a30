import { basename } from "node:path";
import type { Forge, JournalEvent } from "forge-agent";
import type { Session } from "#internal";
import { labelEpic } from "../epic-label.js";
import { type EpicSummary, readOverviewTolerantly } from "../overview.js";
import { type Activity, type Card, readActivity } from "./activity.js";
import { listEngineContainers } from "./containers.js";
import { toEpicRow } from "./epic-row.js";
import { drawWorkflow } from "./graph.js";
import { createPager, mapRows } from "./paging.js";
import { describeSpend } from "./spend.js";
import { toTimelineEntry, truncate } from "./timeline.js";

export type State = Awaited<ReturnType<typeof readDashboardState>>;
type Pager = ReturnType<typeof createPager>;

const LATEST_EVENTS = 500;
const HOURS_DRAWN = 24;
const DAY_MS = 24 * 3600 * 1000;
const COLUMNS = ["to do", "building", "proving", "proven"] as const;
const STOPPED: readonly EpicSummary["state"][] = [
  "shelved",
  "shelved_by_redteam",
  "error",
  "abandoned_pending",
  "interrupted",
  "unverified",
  "absent",
];

/** Reads the data for the main page, from views and the latest events. Each list gives the page that the query names. */
export async function readDashboardState(session: Session, query: URLSearchParams) {
  const { forge } = session;
  const seq = forge.journal.lastSeq;
  const pageOf = createPager(query);
  const { target, engine, epics, problem } = await readOverviewTolerantly(session);
  const activity = readActivity(forge);
  const { started, paused } = activity.run;
  const latest = [...forge.journal.events({ after: Math.max(0, seq - LATEST_EVENTS) })].reverse();
  const moments = latest.flatMap((event) => toTimelineEntry(event) ?? []);
  const caught = pageOf("caught", activity.listCatches(), ({ epic, message }) => [epic, message]);
  const standings = forge.has("trust") ? (await forge.use("trust")).standings() : [];
  const docker = engine && started?.isolation === "docker" ? await listEngineContainers(forge, engine) : undefined;
  return {
    seq,
    project: basename(session.project.root),
    target,
    engine,
    problem,
    paused: engine !== null && paused,
    run: started,
    ...listEpics(epics, pageOf),
    ...listWork(epics, activity, latest, pageOf),
    workflow: drawWorkflow(epics),
    caught: mapRows(caught, (one) => ({ ...one, message: truncate(one.message, 400) })),
    containers: docker && {
      ...pageOf("containers", docker.running, ({ id, status }) => [id, status]),
      problem: docker.problem,
    },
    costs: await readCosts(forge, activity, pageOf),
    trust: pageOf("trust", standings, ({ worker, model, tier }) => [worker, model, tier]),
    moments: pageOf("moments", moments, ({ epic, subtask, text }) => [epic, subtask, text]),
  };
}

/** Every epic is in exactly one of the three lists. */
function listEpics(epics: readonly EpicSummary[], pageOf: Pager) {
  const newestFirst = epics.toSorted(({ since: a = "" }, { since: b = "" }) => Number(a < b) - Number(a > b));
  const where = (...states: EpicSummary["state"][]) => newestFirst.filter(({ state }) => states.includes(state));
  const list = (name: string, all: EpicSummary[]) => {
    const page = pageOf(name, all, (epic) => [epic.id, epic.title, labelEpic(epic), epic.question, epic.message]);
    return mapRows(page, (epic) => toEpicRow(epic));
  };
  const yesterday = new Date(Date.now() - DAY_MS).toISOString();
  const [landed, stopped] = [where("done"), where(...STOPPED)];
  const queued = where("queued").toSorted((a, b) => b.priority - a.priority);
  return {
    waiting: list("waiting", where("escalated").toReversed()),
    landed: { ...list("landed", landed), today: landed.filter(({ since = "" }) => since >= yesterday).length },
    others: {
      ...list("others", [...where("running"), ...stopped, ...queued, ...where("removed")]),
      stopped: stopped.length,
    },
  };
}

/** Lists the subtasks of the running and waiting epics, and the attempts at them. */
function listWork(epics: readonly EpicSummary[], { run, readCards }: Activity, latest: JournalEvent[], pageOf: Pager) {
  const cards = (["running", "interrupted", "escalated"] as const)
    .flatMap((state) => epics.filter((epic) => epic.state === state))
    .flatMap(({ id: epic, state }) =>
      readCards(epic).map((card) => ({
        ...card,
        epic,
        // Attempts that an earlier engine started are no longer running.
        live: card.live.filter(({ since }) => state === "running" && since >= (run.started?.time ?? "")),
      })),
    );
  const board = COLUMNS.map((name) => {
    const inColumn = cards.filter((card) => columnOf(card) === name);
    const page = pageOf(name, inColumn, ({ epic, id, title }) => [epic, id, title]);
    return {
      name,
      ...mapRows(page, ({ epic, id, title, attempts }) => ({ epic, id, title: truncate(title, 120), attempts })),
    };
  });
  const workers = cards.flatMap(({ epic, id: subtask, live }) =>
    live.map((attempt) => ({ ...attempt, epic, subtask, doing: lastToolCall(latest, epic, subtask, attempt.since) })),
  );
  return { board, workers: pageOf("workers", workers, (one) => [one.epic, one.subtask, one.worker, one.doing]) };
}

const columnOf = ({ integrated, live }: Card) => (integrated ? "proven" : (live[0]?.phase ?? "to do"));

function lastToolCall(latest: JournalEvent[], epic: string, subtask: string, since: string): string | undefined {
  const call = latest.find((one) => one.type === "tool_call" && one.epic === epic && one.subtask === subtask);
  return call && call.time >= since ? truncate([call.name, call.summary].filter(Boolean).join(" "), 160) : undefined;
}

async function readCosts(forge: Forge, { countUnmetered }: Activity, pageOf: Pager) {
  const costs = forge.has("costs") ? await forge.use("costs") : undefined;
  const by = (dimension: "model" | "hour") =>
    Object.entries(costs?.by(dimension) ?? {}).map(([name, spend]) => ({
      name,
      tokens: spend.input_tokens + spend.output_tokens,
      worth: spend.usd + spend.estimated_usd,
      ...describeSpend(spend),
    }));
  const dearestFirst = by("model").sort((a, b) => b.worth - a.worth);
  return {
    total: describeSpend(costs?.total(), countUnmetered()),
    models: pageOf("models", dearestFirst, ({ name }) => [name]),
    hours: by("hour").slice(-HOURS_DRAWN),
  };
}
