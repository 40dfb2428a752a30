/** @jsxImportSource preact */
import type { ComponentChildren } from "preact";
import type { Tone } from "../graph.js";
import type { TimelineEntry } from "../timeline.js";

export interface Parent {
  children?: ComponentChildren;
}

export const counted = (count: number, noun: string) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** It can take the focus, for when the control that had it is gone. */
export const Section = ({ id, title, count, children }: Parent & { id?: string; title: string; count?: number }) => (
  <section id={id} aria-label={title} tabIndex={-1}>
    <h2>{count ? `${title} · ${count.toLocaleString("en")}` : title}</h2>
    {children}
  </section>
);

export const Pill = ({ tone, children }: Parent & { tone: Tone }) => <span class={`pill ${tone}`}>{children}</span>;

export const EpicLink = ({ id, children }: Parent & { id: string }) => (
  <a href={`#${id}`}>{children ?? <span class="id">{id}</span>}</a>
);

/** Forge's advice marks commands with backticks. */
export const WithCode = ({ text }: { text: string }) => (
  <>{text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? <code>{part}</code> : part))}</>
);

/** Highlights the invisible characters that the server has spelled out. */
export const WithMarks = ({ text }: { text: string }) => (
  <>{text.split(/(<U\+[0-9A-F]{4,6}>)/).map((part, index) => (index % 2 ? <mark>{part}</mark> : part))}</>
);

/** The region is there even while it is empty, so that a screen reader announces what appears in it. */
export const Notice = ({ id, text }: { id?: string; text?: string }) => (
  <div id={id} class="notice" role="alert">
    {text && (
      <p class="banner bad">
        <WithCode text={text} />
      </p>
    )}
  </div>
);

export function Clock({ time }: { time: string }) {
  const date = new Date(time);
  const day = date.toDateString() === new Date().toDateString() ? {} : ({ month: "short", day: "numeric" } as const);
  return (
    <time dateTime={time} title={date.toLocaleString()}>
      {date.toLocaleString(undefined, { ...day, hour: "2-digit", minute: "2-digit", hourCycle: "h23" })}
    </time>
  );
}

export const Facts = ({ facts }: { facts: string[][] }) => (
  <dl>
    {facts.map(([name, value]) => (
      <>
        <dt>{name}</dt>
        <dd>{value}</dd>
      </>
    ))}
  </dl>
);

export const Moment = ({ entry: { tone, time, text }, children }: Parent & { entry: TimelineEntry }) => (
  <li class={`moment ${tone}`}>
    <Clock time={time} />
    <p class="grow">
      {children} <WithCode text={text} />
    </p>
  </li>
);
