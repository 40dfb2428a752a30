import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "vitest";
import { Journal } from "../../dist/kernel/journal/journal.js";
import { sideBySide, tell } from "../support/measure.ts";
import { BIN, startForge, until } from "../support/project.ts";
import { tinyProject } from "../support/tiny.ts";

const node = (args, cwd) => () => execFileSync(process.execPath, args, { cwd });

test("forge --version", async () => {
  tell(
    "forge --version, against node -e 0",
    ...(await sideBySide(21, node([BIN, "--version"]), node(["-e", "0"]))),
    "at most 2",
  );
});

test("a journal of a million events", async () => {
  const [empty, full] = [tinyProject(), tinyProject()];
  const { events } = await full.run();
  const journal = new Journal(join(full.root, ".forge"));
  // A thousand epics, each with the events of a real one and its tool calls.
  const story = [...events.filter(({ epic }) => epic), ...Array(1000).fill({ type: "tool_call", name: "bash" })].slice(
    0,
    1000,
  );
  for (let index = 0; index < 1000; index++)
    journal.append(
      ...story.map((event) => ({
        ...event,
        epic: `e${index}`,
        ...(event.spec && { spec: { ...event.spec, id: `e${index}` } }),
      })),
    );
  await journal.close();
  const status = ({ root }) => node([BIN, "status"], root);
  const firstView =
    ({ root }) =>
    async () => {
      const { child, seen, ended } = startForge(["dashboard", "--port", "0"], { cwd: root });
      const url = new URL((await until(() => seen.stdout.match(/http:\S+/)))[0]);
      const response = await fetch(new URL(`/api/state${url.search}`, url));
      if (!response.ok) throw new Error(await response.text());
      child.kill("SIGKILL");
      await ended;
    };
  for (const [what, way] of Object.entries({ "forge status": status, "The dashboard's first view": firstView })) {
    // An engine keeps the views current as it appends. These events were appended without one.
    await way(full)();
    tell(`${what} on a million events, against none`, ...(await sideBySide(7, way(full), way(empty))), "at most 1.5");
  }
});
