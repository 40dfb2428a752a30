/** @jsxImportSource preact */
import type { Tone } from "../graph.js";
import type { State } from "../state.js";
import { counted } from "./elements.js";

const Tile = ({ tone, title, figure, note }: { tone?: Tone; title: string; figure: string | number; note: string }) => (
  <div class={figure && tone ? `tile ${tone}` : "tile"}>
    <h2>{title}</h2>
    <strong>{figure}</strong>
    <small>{note}</small>
  </div>
);

export const Totals = ({ landed, caught, costs, waiting, others }: State) => (
  <div id="glance">
    <Tile tone="good" title="Landed" figure={landed.count} note={`${landed.today} in the last 24 hours`} />
    <Tile tone="bad" title="Caught" figure={caught.count} note={caught.count === 1 ? "false claim" : "false claims"} />
    <Tile title="Spent" {...costs.total} />
    <Tile
      tone="waits"
      title="Waiting"
      figure={waiting.count}
      note={others.stopped ? `and ${counted(others.stopped, "epic")} stopped` : "no epics stopped"}
    />
  </div>
);
