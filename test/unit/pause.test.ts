import { expect, test } from "vitest";
import { Pause } from "../../dist/plugins/scheduler/pause.js";

function after(...types) {
  const pause = new Pause();
  for (const type of types) pause.follow({ type });
  return pause;
}

test("a pause lasts until the run is resumed, and a new run starts without one", () => {
  expect(after("run_paused", "epic_outcome").isPaused).toBe(true);
  expect(after("run_paused", "run_resumed").isPaused).toBe(false);
  expect(after("run_paused", "run_started").isPaused).toBe(false);
});

test("an attempt waits for the run to be resumed", async () => {
  const pause = after("run_paused");
  const wasPaused = pause.waitUntilResumed(new AbortController().signal).then(() => pause.isPaused);
  setImmediate(() => pause.follow({ type: "run_resumed" }));
  expect(await wasPaused).toBe(false);
});

test("stopping the run ends the wait", async () => {
  await expect(after("run_paused").waitUntilResumed(AbortSignal.abort(new Error("Stopped")))).rejects.toThrow(
    "Stopped",
  );
});
