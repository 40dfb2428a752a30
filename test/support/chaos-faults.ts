import { spawnSync } from "node:child_process";
import { appendFileSync, readdirSync, readFileSync, rmSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import { until } from "./project.ts";

/** The processes that a scene's engines started, however far they strayed: each has its folder in a variable. */
export function processesOf({ folder }) {
  const read = (pid, file) => {
    try {
      return readFileSync(`/proc/${pid}/${file}`, "utf8");
    } catch {
      return "";
    }
  };
  return (process.platform === "linux" ? readdirSync("/proc") : [])
    .filter((pid) => /^\d+$/.test(pid) && read(pid, "environ").includes(folder))
    .map((pid) => ({ pid: Number(pid), command: read(pid, "cmdline").replaceAll("\0", " ") }));
}

function signal(pid, name) {
  try {
    process.kill(pid, name);
  } catch {
    // It has just ended.
  }
}

async function end({ engine: { child, ended } }, name, whole) {
  signal(whole ? -child.pid : child.pid, name);
  await ended;
}

/** Of engines that ran at once, all but one were turned away, unless that one had ended by then. */
async function settle(scene, engines) {
  await until(() => engines.filter(({ code }) => code === undefined).length <= 1, "an engine to be turned away");
  for (const { code, stderr, events } of engines)
    if (code === 2) expect([events, stderr]).toEqual([0, expect.stringContaining("Another Forge engine")]);
  scene.engine = engines.find(({ code }) => code === undefined);
}

async function commit({ project, commits }, file) {
  const line = `person ${commits.length}`;
  appendFileSync(join(project.root, file), `${line}\n`);
  // As a person would, they try again while git says that it is busy.
  await until(() => {
    try {
      project.git("add", file);
      project.git("commit", "-q", "--allow-empty", "-m", line, "--", file);
      return true;
    } catch {
      return false;
    }
  }, "the person's commit");
  commits.push({ file, line });
}

export async function whileFull({ small }, freeBlocks, work) {
  const filler = join(small, "filler");
  spawnSync("sh", ["-c", 'cat /dev/zero > "$0"', filler]);
  truncateSync(filler, statSync(filler).size - freeBlocks * 4096);
  return work().finally(() => rmSync(filler));
}

/** What can befall a running engine. `dice` is a seeded number. */
export const FAULTS = {
  kill: (scene) => end(scene, "SIGKILL"),
  killGroup: (scene) => end(scene, "SIGKILL", true),
  interrupt: (scene) => end(scene, "SIGINT", true),
  commit: (scene) => commit(scene, "diary.txt"),
  conflict: (scene) => commit(scene, "list.txt"),
  rival: (scene) => settle(scene, [scene.engine, scene.launch()]),

  /** The next engine is killed too, in its first moments: as it opens the journal, or clears up after this one. */
  async killTwice(scene, dice) {
    await end(scene, "SIGKILL");
    const engine = scene.start();
    await sleep(300 + (dice % 900));
    if (engine.code === undefined) await end(scene, "SIGKILL");
  },

  async killAndRace(scene) {
    await end(scene, "SIGKILL");
    await settle(scene, [scene.launch(), scene.launch()]);
  },

  /** The provider fails in one way until the engine gives up. */
  async outage(scene, dice) {
    scene.outage = dice;
    await until(() => !scene.engine, "the engine to give up");
    scene.outage = undefined;
  },

  /** The engine and all that it started stand still. */
  async sleep(scene) {
    const stopped = new Set();
    const awake = () => processesOf(scene).filter(({ pid }) => !stopped.has(pid));
    for (let found = awake(); found.length > 0; found = awake())
      for (const { pid } of found) {
        stopped.add(pid);
        signal(pid, "SIGSTOP");
      }
    await sleep(scene.sleepSeconds * 1000);
    for (const pid of stopped) signal(pid, "SIGCONT");
  },

  /** A few blocks stay free, so that different writes are the first to fail. The engine must end by itself. */
  fullDisk: (scene, dice) => whileFull(scene, dice % 12, () => until(() => !scene.engine, "the engine to end")),
};
