/** @jsxImportSource preact */
import type { State } from "../state.js";
import { ActionButton, ResultBanner, useSender } from "./actions.js";
import { Pill } from "./elements.js";

export function Masthead({ project, target, engine, paused }: State) {
  const { refusal, result, send } = useSender();
  return (
    <header id="masthead" tabIndex={-1}>
      <img src="/icon.svg" alt="" width={26} height={26} />
      <h1>Forge</h1>
      <span class="grow faint">
        {project} · lands on {target}
      </span>
      {engine === null ? (
        <Pill tone="quiet">no engine is running</Pill>
      ) : (
        <>
          <Pill tone={paused ? "waits" : "good"}>{paused ? "paused" : "running"}</Pill>
          <ActionButton refusal={refusal} onPress={() => send(paused ? "resume" : "pause", {}, () => "")}>
            {paused ? "Resume" : "Pause"}
          </ActionButton>
          <ResultBanner result={result} />
        </>
      )}
    </header>
  );
}
