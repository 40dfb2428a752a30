import type { State } from "../state.js";
import { actionButton, callApi } from "./api.js";
import { followUrl } from "./drawer.js";
import { type Child, el, fill, pill, withCode } from "./elements.js";
import { PANELS } from "./panels.js";

const POLL_MS = 1000;
/** The backlog file and the containers change without an event. */
const STALE_MS = 15_000;

let seen: { state: State; at: number } | undefined;

/** Skips an element whose content is unchanged, so that focus and selection survive. */
function show(id: string, children: Child[]): void {
  const part = document.getElementById(id) as HTMLElement;
  const next = fill(part.cloneNode() as HTMLElement, {}, children);
  if (!next.isEqualNode(part)) part.replaceChildren(...next.childNodes);
}

const warn = (message?: string) => show("notice", [message && el("p", "banner bad", ...withCode(message))]);
const showError = (error: Error) => warn(error.message);

function masthead({ project, target, engine, paused }: State): Child[] {
  const togglePause = () =>
    callApi(paused ? "resume" : "pause", {})
      .then(refresh)
      .catch(showError);
  return [
    fill(el("img"), { src: "/icon.svg", alt: "", width: 26, height: 26 }, []),
    el("h1", "", "Forge"),
    el("span", "grow faint", `${project} · lands on ${target}`),
    engine === null
      ? pill("quiet", "no engine is running")
      : pill(paused ? "waits" : "good", paused ? "paused" : "running"),
    engine !== null && actionButton(paused ? "Resume" : "Pause", "", togglePause),
  ];
}

async function refresh(): Promise<void> {
  const state = await callApi<State>("state");
  seen = { state, at: Date.now() };
  document.title = `${state.waiting.count ? `(${state.waiting.count}) ` : ""}${state.project} · Forge`;
  warn(state.problem);
  show("masthead", masthead(state));
  for (const [id, panel] of Object.entries(PANELS)) show(id, panel(state));
  await followUrl().catch(showError);
}

async function isCurrent(): Promise<boolean> {
  if (!seen || Date.now() - seen.at > STALE_MS) return false;
  const { seq, engine } = await callApi<Pick<State, "seq" | "engine">>("pulse");
  return seq === seen.state.seq && engine === seen.state.engine;
}

addEventListener("hashchange", () => followUrl().catch(showError));
for (;;) {
  try {
    if (!(await isCurrent())) await refresh();
  } catch (error) {
    seen = undefined;
    showError(error as Error);
  }
  await new Promise((resolve) => setTimeout(resolve, document.hidden ? STALE_MS : POLL_MS));
}
