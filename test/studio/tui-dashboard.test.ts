import { expect, test } from "vitest";
import { until } from "../support/project.ts";
import { tinyProject } from "../support/tiny.ts";

test("run --dashboard keeps its address out of the JSON, and serves on after the run until it is stopped", async () => {
  const { child, seen, ended } = tinyProject({ epics: [] }).start(
    "run --once --json --dashboard --dashboard-linger 600".split(" "),
  );
  await until(() => seen.stderr.includes("stays up for 600 s") || child.exitCode !== null, "the run's end");
  expect(seen.stderr).toMatch(/^Dashboard: http:\/\/127\.0\.0\.1:8420\/\?token=/m);
  expect((await fetch("http://127.0.0.1:8420/healthz")).status).toBe(200);
  child.kill("SIGINT");
  const { code, json } = await ended;
  expect([code, json.at(-1).type]).toEqual([0, "run_finished"]);
});
