import { expect, test } from "vitest";
import { tell } from "../support/measure.ts";
import { startTemporal } from "../support/temporal.ts";
import { adds } from "../support/tiny.ts";

const WAIT = 20;

test("four machines against one", async () => {
  const temporal = await startTemporal();
  const perMinute = async () => {
    const epics = [{ id: "E", title: "E", subtasks: [..."abcd"].map((id) => ({ id })) }];
    const { code, of } = await temporal.project({ epics, worker: `sleep ${WAIT}; ${adds("$FORGE_SUBTASK")}` }).run();
    expect(code).toBe(0);
    return (4 * 60_000) / (Date.parse(of("attempt_finished").at(-1).time) - Date.parse(of("attempt_started")[0].time));
  };
  await temporal.machine();
  const one = await perMinute();
  await Promise.all([1, 2, 3].map(() => temporal.machine()));
  tell(
    `Attempts that wait ${WAIT} s, on four machines against one`,
    await perMinute(),
    one,
    "at least 3.2",
    "a minute",
  );
});
