import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { runProcess } from "forge-agent";
import { expect, test, vi } from "vitest";
import { createQueue, withDeadline, withDeadlinePaused } from "#kernel";
import { isAlive, until } from "../support/project.ts";

test("a background child neither blocks the command nor outlives it", async () => {
  const { stdout, exitCode } = await runProcess("sleep 1000 & echo $!");
  expect(exitCode).toBe(0);
  await until(() => !isAlive(Number(stdout)));
});

test("a time-out ends the whole group", async () => {
  const { stdout, timedOut } = await runProcess("sleep 1000 & echo $!; wait", { seconds: 1 });
  expect(timedOut).toBe(true);
  await until(() => !isAlive(Number(stdout)));
});

test("output keeps its head and tail, and a prompt finds its input closed", async () => {
  const { stdout } = await runProcess("read answer; echo first; seq 100000; echo last", { outputLimit: 100 });
  expect(stdout).toMatch(/^first\n.*characters left out.*last\n$/s);
  expect(stdout.length).toBeLessThan(200);
});

test("waiting counts toward no deadline", async () => {
  const aborted = await withDeadline(0.2, undefined, (signal) =>
    withDeadlinePaused(() => sleep(500)).then(() => signal.aborted),
  );
  expect(aborted).toBe(false);
});

test("a job in line doesn't stop the deadline while its sibling works", async () => {
  const queue = createQueue(1);
  const reason = await withDeadline(0.2, undefined, async (signal) => {
    await Promise.all([queue(() => once(signal, "abort")), queue(async () => {})]);
    return signal.reason;
  });
  expect(reason.message).toMatch(/ran out of time/);
});

test("a deadline stops while all its work waits, whatever idles in the background", async () => {
  const queue = createQueue(1);
  const others = queue(() => sleep(700));
  const aborted = await withDeadline(0.3, undefined, async (signal) => {
    const server = withDeadline(Infinity, undefined, () => others);
    await Promise.all([server, withDeadline(60, undefined, () => queue(async () => {})), queue(async () => {})]);
    return signal.aborted;
  });
  expect(aborted).toBe(false);
});

test("a laptop's sleep counts toward no deadline", async () => {
  const aborted = await withDeadline(600, undefined, async (signal) => {
    const later = vi.spyOn(performance, "now").mockReturnValue(performance.now() + 8 * 3_600_000);
    await sleep(300);
    later.mockRestore();
    return signal.aborted;
  });
  expect(aborted).toBe(false);
});
