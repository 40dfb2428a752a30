import type { Row, State } from "../state.js";
import {
  type Child,
  clock,
  counted,
  dollars,
  drawing,
  el,
  epicLink,
  heading,
  pill,
  rows,
  statePill,
  timeline,
  withCode,
} from "./elements.js";

const faint = (text: string) => el("p", "faint", ...withCode(text));
const more = (count: number, shown: number) => count > shown && el("small", "", `and ${count - shown} more`);
const scopeOf = (epic: string, subtask = epic) => (subtask === epic ? epic : `${epic}/${subtask}`);
const named = ({ id, title }: Row) => epicLink(id, "", el("span", "id", id), " ", title);
const tile = (tone: string, title: string, figure: string, note: string) =>
  el("div", `tile ${tone}`, heading(title), el("strong", "", figure), el("small", "", note));

const COLUMN_TONES = { "to do": "quiet", building: "busy", proving: "busy", proven: "good" };
const TIER_TONES = { trusted: "good", watched: "waits", probation: "bad" } as const;

/** Renders each panel, keyed by its element's id. An empty panel is hidden. */
export const PANELS: Record<string, (state: State) => Child[]> = {
  glance: ({ landed, caught, costs, waiting, stopped }) => [
    tile(landed.count ? "good" : "", "Landed", `${landed.count}`, `${landed.today} in the last 24 hours`),
    tile(caught.count ? "bad" : "", "Caught", `${caught.count}`, caught.count === 1 ? "false claim" : "false claims"),
    tile(
      "",
      "Spent",
      costs ? dollars(costs.total) : "unknown",
      costs ? describeSpend(costs.total) : "cost tracking is off",
    ),
    tile(
      waiting.count ? "waits" : "",
      "Waiting for you",
      `${waiting.count}`,
      stopped.count ? `and ${counted(stopped.count, "epic")} stopped` : "no epics stopped",
    ),
  ],

  waiting: ({ waiting }) =>
    waiting.count === 0
      ? []
      : [
          heading("Waiting for you"),
          rows(
            waiting.rows.map((row) => [
              el("div", "grow", named(row), faint(row.message ?? "")),
              epicLink(row.id, "button primary", "Review"),
            ]),
          ),
          more(waiting.count, waiting.rows.length),
        ],

  workflow: ({ workflow }) => [heading("Workflow"), drawing(workflow)],

  board({ board }) {
    const columns = board.map(({ name, count, cards }) =>
      el(
        "div",
        COLUMN_TONES[name],
        el("h3", "", count ? `${name} · ${count}` : name),
        ...cards.map(({ epic, id, title, attempts }) =>
          epicLink(epic, "", title || id, el("small", "", epic, attempts > 1 && ` · attempt ${attempts}`)),
        ),
        more(count, cards.length),
      ),
    );
    return board.some(({ count }) => count) ? [heading("Subtasks"), el("div", "board", ...columns)] : [];
  },

  epics({ running, stopped, landed, queued, waiting }) {
    const lists = [running, stopped, landed, queued];
    const count = lists.reduce((sum, list) => sum + list.count, 0);
    const shown = lists.flatMap((list) => list.rows);
    const cells = (row: Row) => [
      el("div", "grow", named(row), row.state !== "done" && row.message && faint(row.message)),
      statePill(row),
      row.since && clock(row.since),
    ];
    if (count > 0) return [heading("Epics"), rows(shown.map(cells)), more(count, shown.length)];
    return waiting.count
      ? []
      : [heading("Epics"), faint("There are no epics. Add one with `forge backlog add TITLE`.")];
  },

  moments: ({ moments }) =>
    moments.length === 0
      ? []
      : [
          heading("Latest"),
          timeline(moments, ({ epic, subtask }) => epic && epicLink(epic, "id", `${scopeOf(epic, subtask)} `)),
        ],

  caught: ({ caught }) =>
    caught.count === 0
      ? []
      : [
          heading("False claims caught"),
          rows(
            caught.rows.map(({ epic, message, time }) => [
              el("p", "grow", epic && epicLink(epic, "id", `${epic} `), message),
              clock(time),
            ]),
          ),
          more(caught.count, caught.rows.length),
        ],

  workers: ({ workers, containers, engine, run }) => [
    heading("Workers"),
    workers.length === 0 && faint("No workers are running."),
    rows([
      ...workers.map(({ epic, subtask, worker, role, phase, since, doing }) => [
        el(
          "div",
          "grow",
          epicLink(epic, "", el("span", "id", scopeOf(epic, subtask)), ` ${worker} ${role}`),
          phase === "building" && doing && el("p", "id", doing),
        ),
        pill("busy", phase),
        clock(since),
      ]),
      ...(containers?.running ?? []).map(({ id, status }) => [
        el("span", "grow", el("span", "id", id), " container"),
        el("small", "", status),
      ]),
    ]),
    containers?.problem && faint(containers.problem),
    engine !== null && run && el("small", "", `Isolation: ${run.isolation}`),
  ],

  costs({ costs }) {
    if (!costs?.total.calls) return [];
    const most = Math.max(...costs.hours.map(({ usd }) => usd)) || 1;
    const bars = costs.hours.map((hour) => {
      const start = new Date(`${hour.name}:00Z`);
      const bar = el("div", "bar");
      bar.style.height = `${(56 * hour.usd) / most}px`;
      const item = el("li", "", bar, `${start.getHours()}`.padStart(2, "0"));
      item.title = `${start.toLocaleString()}: ${dollars(hour)} in ${counted(hour.calls, "call")}`;
      return item;
    });
    return [
      heading("Cost"),
      rows(
        costs.models.map((model) => [
          el("span", "grow", model.name),
          el("small", "", counted(model.input_tokens + model.output_tokens, "token")),
          el("span", "figure", dollars(model)),
        ]),
      ),
      el("h3", "", "By hour of activity"),
      el("ul", "hours", ...bars),
    ];
  },

  trust: ({ trust }) =>
    trust.length === 0
      ? []
      : [
          heading("Trust"),
          rows(
            trust.map(({ worker, model, proven, false_claims, tier }) => [
              el("span", "grow", worker, model && ` ${model}`),
              el("small", "", `${proven} proven, ${counted(false_claims, "false claim")}`),
              pill(TIER_TONES[tier], tier),
            ]),
          ),
        ],
};

const describeSpend = ({
  calls,
  unpriced_calls,
  fallback_calls,
  estimated_usd,
}: NonNullable<State["costs"]>["total"]): string =>
  [
    `in ${counted(calls, "model call")}`,
    unpriced_calls > 0 && `${unpriced_calls} with no rate`,
    fallback_calls > 0 && `${fallback_calls} at an estimated rate`,
    estimated_usd > 0 && `and about $${estimated_usd.toFixed(2)} on a subscription`,
  ]
    .filter(Boolean)
    .join(", ");
