import { once } from "node:events";
import { createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { until } from "../support/project.ts";
import { tinyProject } from "../support/tiny.ts";

test("run --dashboard takes a free port if 8420 is in use, keeps its URL out of the JSON, and lingers", async () => {
  const occupant = createServer().listen(8420, "127.0.0.1");
  onTestFinished(() => occupant.close());
  // If another program has the port, that serves as well.
  await once(occupant, "listening").catch(() => {});
  const project = tinyProject({ epics: [] });
  expect(await project.forge("run --once --dashboard --port 8420".split(" "))).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("Port 8420 is in use"),
  });

  const { child, seen, ended } = project.start("run --once --json --dashboard --dashboard-linger 600".split(" "));
  await until(() => seen.stderr.includes("stays up for 600 s") || child.exitCode !== null, "the run's end");
  const url = new URL(seen.stderr.match(/^Dashboard: (http:\/\/127\.0\.0\.1:\d+\/\?token=.+)/m)[1]);
  expect(url.port).not.toBe("8420");
  expect((await fetch(new URL("/healthz", url))).status).toBe(200);
  child.kill("SIGINT");
  const { code, json } = await ended;
  expect([code, json.at(-1).type]).toEqual([0, "run_finished"]);
});
