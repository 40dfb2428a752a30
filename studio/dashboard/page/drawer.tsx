/** @jsxImportSource preact */
import { useContext, useLayoutEffect, useRef } from "preact/hooks";
import type { Detail } from "../detail.js";
import { ConnectionContext, useResource } from "./connection.js";
import { Controls } from "./controls.js";
import { Graph } from "./drawing.js";
import { Facts, Moment, Notice, Pill, Section, WithCode, WithMarks } from "./elements.js";
import { Explanation } from "./epics.js";
import { linksTo } from "./focus.js";
import { List, ListContext, Search, useListQuery } from "./lists.js";
import { Criteria, Diff, Findings, Receipt } from "./proof.js";

interface Props {
  id: string;
  hasEngine: boolean;
  onClose(): void;
}

/** Shows one epic over the page, and keeps it up to date. */
export function Drawer({ id, hasEngine, onClose }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const query = useListQuery();
  const { problem } = useContext(ConnectionContext);
  const { data: detail, error } = useResource<Detail>(`epic?id=${encodeURIComponent(id)}&${query.parameters}`);
  useLayoutEffect(() => dialog.current?.showModal(), []);

  const close = () => {
    // The browser returns the focus to the link that opened the drawer, unless the epic has moved to another list.
    if (!document.activeElement?.closest("main")) linksTo(`#${id}`)[0]?.focus();
    onClose();
  };

  return (
    <dialog ref={dialog} aria-label={`Epic ${id}`} onClose={close}>
      <header>
        <h1 class="grow">
          <span class="id">{id}</span> {detail?.title}
        </h1>
        {detail && <Pill tone={detail.tone}>{detail.label}</Pill>}
        <button type="button" onClick={() => dialog.current?.close()}>
          Close
        </button>
      </header>
      <Notice text={problem ?? error} />
      {detail && (
        <ListContext.Provider value={query}>
          <Section id="status" title={detail.question ? "Question" : "Status"}>
            <Explanation epic={detail} />
            {detail.advice && (
              <p class="faint">
                <WithCode text={detail.advice} />
              </p>
            )}
            <Controls detail={detail} hasEngine={hasEngine} isStale={error !== undefined} />
          </Section>
          <Task {...detail} />
          <Criteria {...detail} />
          <Receipt {...detail} />
          {detail.plan && (
            <Section title="Plan">
              <Graph drawing={detail.plan} label="The subtasks, and what each waits for" />
            </Section>
          )}
          <div class="toolbar">
            <Search label="Search findings, diff and timeline" />
          </div>
          <Findings {...detail} />
          <Diff {...detail} />
          <Timeline {...detail} />
        </ListContext.Provider>
      )}
    </dialog>
  );
}

const Task = ({ task, spend }: Detail) => (
  <Section id="task" title="Task">
    <p class="prose">
      <WithMarks text={task.text} />
    </p>
    <Facts facts={[...task.facts, ["Cost", `${spend.figure} (${spend.note})`]]} />
  </Section>
);

const Timeline = ({ id, timeline }: Detail) => (
  <Section id="timeline" title="Timeline, newest first">
    {timeline.count === 0 && <p class="faint">It hasn't started in this clone.</p>}
    <List name="timeline" page={timeline}>
      {(entry) => (
        <Moment key={entry.seq} entry={entry}>
          {entry.subtask && entry.subtask !== id && <span class="id">{entry.subtask}</span>}
        </Moment>
      )}
    </List>
  </Section>
);
