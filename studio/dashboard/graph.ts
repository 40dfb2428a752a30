import { Graph, layout, type Point } from "@dagrejs/dagre";
import type { EpicSummary } from "../overview.js";
import type { Card } from "./activity.js";

export type Tone = "quiet" | "busy" | "good" | "waits" | "bad";
type Box = { id: string; label: string; count?: number; tone: Tone };
/** `back` marks the edge that rejected work follows. */
type Arrow = { from: string; to: string; back?: boolean };

export interface Drawing {
  width: number;
  height: number;
  nodes: (Box & Point & { width: number; height: number })[];
  edges: (Arrow & { points: Point[] })[];
}

const STAGES = {
  queued: "Queued",
  plan: "Plan",
  build: "Build",
  prove: "Prove",
  review: "Review",
  escalated: "Waiting",
  merge: "Merge",
  done: "Landed",
};
const TONES: Record<string, Tone> = { queued: "quiet", escalated: "waits", done: "good" };
const FORWARD = ["queued", "plan", "build", "prove", "review", "merge", "done"];
const TRANSITIONS: Arrow[] = [
  ...FORWARD.slice(1).map((to, index) => ({ from: FORWARD[index] as string, to })),
  { from: "review", to: "escalated" },
  { from: "escalated", to: "merge" },
  { from: "review", to: "build", back: true },
];

/** Draws the pipeline, with the number of epics at each stage. */
export function drawWorkflow(epics: readonly EpicSummary[]): Drawing {
  const stages = epics.map(({ state, stage = "plan" }) => (state === "running" ? stage : state));
  const boxes = Object.entries(STAGES).map(([id, label]) => {
    const count = stages.filter((stage) => stage === id).length;
    return { id, label, count, tone: count > 0 ? (TONES[id] ?? "busy") : "quiet" };
  });
  return draw(boxes, TRANSITIONS);
}

function toneOf({ integrated, live }: Card): Tone {
  if (integrated) return "good";
  return live.length > 0 ? "busy" : "quiet";
}

/** Draws an epic's subtasks and their dependencies. */
export const drawPlan = (cards: readonly Card[]): Drawing =>
  draw(
    cards.map((card) => ({ id: card.id, label: card.id, tone: toneOf(card) })),
    cards.flatMap(({ id, depends_on }) =>
      depends_on.filter((from) => cards.some((card) => card.id === from)).map((from) => ({ from, to: id })),
    ),
  );

function draw(boxes: readonly Box[], arrows: readonly Arrow[]): Drawing {
  const graph = new Graph().setGraph({ rankdir: "LR", ranksep: 38, nodesep: 14, edgesep: 14, marginx: 4, marginy: 6 });
  // Dagre keeps nodes in plain objects, where an id such as "constructor" is taken.
  const key = (id: string) => `:${id}`;
  for (const { id, label } of boxes)
    graph.setNode(key(id), { width: Math.max(108, label.length * 8 + 28), height: 38 });
  for (const { from, to, back } of arrows) graph.setEdge(key(from), key(to), { weight: back ? 1 : 4 });
  layout(graph);
  return {
    width: graph.graph().width,
    height: graph.graph().height,
    nodes: boxes.map((box) => {
      const { x, y, width, height } = graph.node(key(box.id));
      return { ...box, x, y, width, height };
    }),
    edges: arrows.map((arrow) => ({ ...arrow, points: graph.edge(key(arrow.from), key(arrow.to)).points })),
  };
}
