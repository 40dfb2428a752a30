/// <reference lib="dom" />
import type { Drawing, Tone } from "../graph.js";
import type { Row, State } from "../state.js";
import type { TimelineEntry } from "../timeline.js";

export type Child = Node | string | false | undefined;
type Attributes = Record<string, string | number>;
type Spend = NonNullable<State["costs"]>["total"];

/** All DOM is built here, so a string always becomes a text node and never markup. */
export function fill<Made extends Element>(element: Made, attributes: Attributes, children: Child[]): Made {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  element.replaceChildren();
  for (const child of children) if (child) element.append(child);
  return element;
}

export const el = <Tag extends keyof HTMLElementTagNameMap>(tag: Tag, classes = "", ...children: Child[]) =>
  fill(document.createElement(tag), classes ? { class: classes } : {}, children);

const svg = (tag: string, attributes: Attributes, ...children: Child[]) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const heading = (text: string) => el("h2", "", text);
export const pill = (tone: Tone, text: string) => el("span", `pill ${tone}`, text);
export const rows = (items: Child[][]) => el("ul", "rows", ...items.map((cells) => el("li", "", ...cells)));
export const counted = (count: number, noun: string) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const epicLink = (id: string, classes: string, ...children: Child[]) =>
  fill(el("a", classes), { href: `#${encodeURIComponent(id)}` }, children);

const STATES: Record<Row["state"], [Tone, string]> = {
  queued: ["quiet", "queued"],
  running: ["busy", "running"],
  interrupted: ["waits", "interrupted"],
  done: ["good", "landed"],
  unverified: ["waits", "landed, unverified"],
  absent: ["bad", "not on the target"],
  escalated: ["waits", "waiting for you"],
  shelved: ["bad", "shelved"],
  shelved_by_redteam: ["bad", "shelved by the red team"],
  abandoned_pending: ["quiet", "left pending"],
  error: ["bad", "error"],
};
export const statePill = ({ state, stage }: Row) =>
  pill(STATES[state][0], (state === "running" && stage) || STATES[state][1]);

/** Forge's advice marks commands with backticks. */
export const withCode = (text = ""): Child[] =>
  text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? el("code", "", part) : part));

export function clock(iso: string): HTMLElement {
  const date = new Date(iso);
  const day = date.toDateString() === new Date().toDateString() ? {} : ({ month: "short", day: "numeric" } as const);
  const text = date.toLocaleString(undefined, { ...day, hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
  return fill(el("time"), { datetime: iso, title: date.toLocaleString() }, [text]);
}

/** An unknown price is never shown as $0.00. */
export function dollars({ usd, calls, unpriced_calls, fallback_calls }: Spend): string {
  if (calls > 0 && unpriced_calls === calls) return "unknown";
  const amount = usd > 0 && usd < 0.01 ? usd.toLocaleString("en-US", { maximumSignificantDigits: 2 }) : usd.toFixed(2);
  if (fallback_calls > 0) return `≈ $${amount}`;
  return `${unpriced_calls > 0 ? "≥ " : ""}$${amount}`;
}

export const timeline = (moments: TimelineEntry[], scope: (moment: TimelineEntry) => Child) =>
  el(
    "ul",
    "timeline",
    ...moments.map((one) => el("li", one.tone, clock(one.time), el("p", "grow", scope(one), one.text))),
  );

export function drawing({ width, height, nodes, edges }: Drawing): HTMLElement {
  const tip = { id: "tip", viewBox: "0 0 8 8", refX: 7, refY: 4, markerWidth: 8, markerHeight: 8, orient: "auto" };
  const arrows = edges.map(({ points, back }) =>
    svg("path", { d: curveThrough(points), class: back ? "back" : "", "marker-end": "url(#tip)" }),
  );
  const boxes = nodes.map(({ x, y, width, height, label, count, tone }) =>
    svg(
      "g",
      { class: tone },
      svg("rect", { x: x - width / 2, y: y - height / 2, width, height, rx: 10 }),
      svg("text", { x, y }, count ? `${label} · ${count}` : label),
    ),
  );
  const marker = svg("marker", tip, svg("path", { d: "M2 1L7 4L2 7" }));
  return el(
    "div",
    "drawing",
    svg("svg", { width, height, viewBox: `0 0 ${width} ${height}` }, marker, ...arrows, ...boxes),
  );
}

const curveThrough = (points: { x: number; y: number }[]): string =>
  points
    .map(({ x, y }, index) => {
      const next = points[index + 1];
      if (index === 0) return `M${x} ${y}`;
      return next ? `Q${x} ${y} ${(x + next.x) / 2} ${(y + next.y) / 2}` : `L${x} ${y}`;
    })
    .join("");
