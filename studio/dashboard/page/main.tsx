/** @jsxImportSource preact */
import { render } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import type { State } from "../state.js";
import { AddEpic } from "./add-epic.js";
import { ConnectionContext, useConnection, useResource } from "./connection.js";
import { Drawer } from "./drawer.js";
import { Graph } from "./drawing.js";
import { Notice, Section } from "./elements.js";
import { EpicList } from "./epics.js";
import { keepFocus } from "./focus.js";
import { ListContext, Search, useListQuery } from "./lists.js";
import { Masthead } from "./masthead.js";
import { Board, Caught, Costs, Latest, Trust, Workers } from "./panels.js";
import { Totals } from "./totals.js";

/** On a phone the lists are stacked, so short pages keep each within reach. */
const PAGE_SIZE = matchMedia("(max-width: 860px)").matches ? 4 : 10;

const App = () => (
  <ConnectionContext.Provider value={useConnection()}>
    <Page />
  </ConnectionContext.Provider>
);

function Page() {
  const { problem } = useContext(ConnectionContext);
  const query = useListQuery();
  const { data: state, error } = useResource<State>(`state?size=${PAGE_SIZE}&${query.parameters}`);
  const [selected, deselect] = useSelectedEpic();
  useEffect(() => {
    if (state) document.title = `${state.waiting.count ? `(${state.waiting.count}) ` : ""}${state.project} · Forge`;
  }, [state]);
  return (
    <ListContext.Provider value={query}>
      {state && <Masthead {...state} />}
      <main>
        <Notice id="notice" text={problem ?? error ?? state?.problem} />
        {state && <Overview {...state} />}
      </main>
      {selected && <Drawer key={selected} id={selected} hasEngine={Boolean(state?.engine)} onClose={deselect} />}
    </ListContext.Provider>
  );
}

function Overview(state: State) {
  const { waiting, landed, others, workflow, engine } = state;
  const [isAdding, setAdding] = useState(false);
  return (
    <>
      <Totals {...state} />
      <div class="toolbar">
        <Search label="Search every list" />
        <button type="button" aria-expanded={isAdding} onClick={() => setAdding(!isAdding)}>
          Add an epic
        </button>
      </div>
      {isAdding && <AddEpic hasEngine={engine !== null} />}
      {waiting.count > 0 && <EpicList name="waiting" title="Waiting for you" page={waiting} />}
      <div class="columns">
        <EpicList name="landed" title="Landed" page={landed} empty="Nothing has landed yet." />
        <EpicList name="others" title="Other epics" page={others} empty="None is running, stopped or queued." />
      </div>
      <Section id="workflow" title="Workflow">
        <Graph drawing={workflow} label="The number of epics at each stage" />
      </Section>
      <div class="columns uneven">
        <div>
          <Board {...state} />
          <Latest {...state} />
        </div>
        <div>
          <Caught {...state} />
          <Workers {...state} />
          <Costs {...state} />
          <Trust {...state} />
        </div>
      </div>
    </>
  );
}

/** The epic that the URL's fragment names, and a function that takes it out of the URL. */
function useSelectedEpic(): [string, () => void] {
  const [id, setId] = useState(location.hash.slice(1));
  useEffect(() => addEventListener("hashchange", () => setId(location.hash.slice(1))), []);
  const deselect = () => {
    history.replaceState(null, "", location.pathname + location.search);
    setId("");
  };
  return [id, deselect];
}

keepFocus();
render(<App />, document.getElementById("page") as HTMLElement);
