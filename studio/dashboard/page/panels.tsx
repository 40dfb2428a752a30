/** @jsxImportSource preact */
import type { State } from "../state.js";
import { Clock, counted, EpicLink, Moment, Pill, Section } from "./elements.js";
import { List } from "./lists.js";

const COLUMN_TONES = { "to do": "quiet", building: "busy", proving: "busy", proven: "good" };
const TIER_TONES = { trusted: "good", watched: "waits", probation: "bad" } as const;
const BAR_PIXELS = 56;

const Scope = ({ epic, subtask = epic }: { epic: string; subtask?: string }) => (
  <EpicLink id={epic}>
    <span class="id">{subtask === epic ? epic : `${epic}/${subtask}`}</span>
  </EpicLink>
);

export function Board({ board }: State) {
  const count = board.reduce((sum, column) => sum + column.count, 0);
  if (count === 0) return null;
  return (
    <Section id="board" title="Subtasks" count={count}>
      <div class="board">
        {board.map((column) => (
          <div key={column.name} class={COLUMN_TONES[column.name]}>
            <h3>{column.count ? `${column.name} · ${column.count}` : column.name}</h3>
            <List name={column.name} page={column}>
              {({ epic, id, title, attempts }) => (
                <li key={`${epic}/${id}`}>
                  <EpicLink id={epic}>
                    {title || id}
                    <small>{attempts > 1 ? `${epic} · attempt ${attempts}` : epic}</small>
                  </EpicLink>
                </li>
              )}
            </List>
          </div>
        ))}
      </div>
    </Section>
  );
}

export const Latest = ({ moments }: State) =>
  moments.count > 0 && (
    <Section id="moments" title="Latest">
      <List name="moments" page={moments}>
        {(entry) => (
          <Moment key={entry.seq} entry={entry}>
            {entry.epic && <Scope epic={entry.epic} subtask={entry.subtask} />}
          </Moment>
        )}
      </List>
    </Section>
  );

export const Caught = ({ caught }: State) =>
  caught.count > 0 && (
    <Section id="caught" title="False claims caught" count={caught.count}>
      <List name="caught" page={caught}>
        {({ seq, epic, message, time }) => (
          <li key={seq} class="row">
            <p class="grow">
              {epic && <EpicLink id={epic} />} {message}
            </p>
            <Clock time={time} />
          </li>
        )}
      </List>
    </Section>
  );

export const Workers = ({ workers, containers, engine, run }: State) => (
  <Section id="workers" title="Workers" count={workers.count}>
    {workers.count === 0 && <p class="faint">No workers are running.</p>}
    <List name="workers" page={workers}>
      {({ id, epic, subtask, worker, role, phase, since, doing }) => (
        <li key={`${epic}/${id}`} class="row">
          <div class="grow">
            <Scope epic={epic} subtask={subtask} /> {worker} {role}
            {phase === "building" && doing && <p class="id">{doing}</p>}
          </div>
          <Pill tone="busy">{phase}</Pill>
          <Clock time={since} />
        </li>
      )}
    </List>
    {containers && (
      <>
        <h3>Containers · {containers.count}</h3>
        <List name="containers" page={containers}>
          {({ id, status }) => (
            <li key={id} class="row">
              <span class="grow id">{id}</span>
              <small>{status}</small>
            </li>
          )}
        </List>
        {containers.problem && <p class="faint">{containers.problem}</p>}
      </>
    )}
    {engine !== null && run && <small>Isolation: {run.isolation}</small>}
  </Section>
);

export function Costs({ costs: { models, hours } }: State) {
  if (models.count === 0) return null;
  const most = Math.max(...hours.map(({ worth }) => worth)) || 1;
  return (
    <Section id="costs" title="Cost">
      <List name="models" page={models}>
        {({ name, tokens, figure, note }) => (
          <li key={name} class="row">
            <div class="grow">
              {name}
              <p>
                <small>
                  {counted(tokens, "token")}, {note}
                </small>
              </p>
            </div>
            <span class="figure">{figure}</span>
          </li>
        )}
      </List>
      <h3>By hour of activity</h3>
      <ul class="hours">
        {hours.map(({ name, worth, figure, note }) => {
          const start = new Date(`${name}:00Z`);
          return (
            <li key={name} title={`${start.toLocaleString()}: ${figure}, ${note}`}>
              <div class="bar" style={{ height: `${(BAR_PIXELS * worth) / most}px` }} />
              {`${start.getHours()}`.padStart(2, "0")}
            </li>
          );
        })}
      </ul>
    </Section>
  );
}

export const Trust = ({ trust }: State) =>
  trust.count > 0 && (
    <Section id="trust" title="Trust">
      <List name="trust" page={trust}>
        {({ worker, model, proven, false_claims, tier }) => (
          <li key={`${worker} ${model}`} class="row">
            <div class="grow">
              {worker} {model}
              <p>
                <small>
                  {proven} proven, {counted(false_claims, "false claim")}
                </small>
              </p>
            </div>
            <Pill tone={TIER_TONES[tier]}>{tier}</Pill>
          </li>
        )}
      </List>
    </Section>
  );
