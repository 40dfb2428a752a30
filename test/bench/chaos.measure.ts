import { expect, onTestFinished, test } from "vitest";
import { survive } from "../support/chaos.ts";
import { whileFull } from "../support/chaos-faults.ts";
import { holdsInvariants } from "../support/chaos-invariants.ts";
import { Scene } from "../support/chaos-scene.ts";
import { ownEngine } from "../support/docker.ts";
import { testWith } from "../support/project.ts";

const KILLS = Number(process.env.FORGE_TEST_KILLS ?? 200);
const FAULTS = Number(process.env.FORGE_TEST_FAULTS ?? 20);
const FIRST_SEED = Number(process.env.FORGE_TEST_SEED ?? 1);

const docker = ownEngine();
/** A small file system can be mounted only by root, on Linux. */
const asRoot = testWith("linux", "root");
const kills = ["kill", "kill", "killGroup", "killGroup", "killTwice"];

/** Takes seed after seed, until `wanted` faults have met a running engine. The seed also sets `max_epics`, from 1 to 3. */
function storm(declare, name, wanted, setting, { mayStop = true } = {}) {
  declare(name, async () => {
    const sum = { struck: 0, providerFaults: 0, stops: [] };
    let seed = FIRST_SEED;
    for (; sum.struck < wanted; seed++) {
      const { struck, providerFaults, stops } = await survive({
        seed,
        blows: Math.min(12, wanted - sum.struck),
        ...setting,
      });
      sum.struck += struck;
      sum.providerFaults += providerFaults;
      sum.stops.push(...stops);
    }
    if (!mayStop) expect(sum.stops).toEqual([]);
    const provider = sum.providerFaults > 0 ? `, and ${sum.providerFaults} of the provider's` : "";
    const stops = [...new Set(sum.stops)].join(", ") || "nothing";
    console.log(
      `${name}: ${sum.struck} faults${provider}, over ${seed - FIRST_SEED} seeds. Epics stopped for: ${stops}`,
    );
  });
}

const never = { mayStop: false };
storm(test, "kill -9", KILLS, { faults: kills, strays: true }, never);
storm(testWith("bwrap"), "kill -9 in the sandbox", FAULTS, { faults: kills, strays: true, isolation: "os" }, never);
storm(docker.test, "kill -9 under Docker", FAULTS, { faults: kills, strays: true, docker }, never);
storm(test, "a second engine", FAULTS, { faults: ["rival", "killAndRace"] }, never);
storm(test, "a person, and Ctrl-C", FAULTS, { faults: ["commit", "conflict", "conflict", "interrupt"], shared: true });
storm(test, "a failing provider, the whole team", FAULTS, { faults: ["kill", "outage", "outage"], team: true });
for (const disk of [["repository"], ["cache"], ["temp"], ["repository", "cache", "temp"]])
  storm(asRoot, `a full disk under ${disk.join(", ")}`, FAULTS / 2, { faults: ["fullDisk"], disk });

asRoot("a disk that is full from the start", async () => {
  const scene = await Scene.open({ seed: 0, disk: ["repository", "cache", "temp"] });
  onTestFinished(() => scene.close());
  for (const blocks of [0, 1, 2, 4]) {
    const { code, stderr } = await whileFull(scene, blocks, () => scene.start().ended);
    expect([code, stderr]).toEqual([1, expect.stringMatching(/disk.*full/)]);
  }
  await holdsInvariants(scene, await scene.start().ended, "a full start");
});

const timeouts = { worker: 30, test: 30, plugin: 30, epic: 120 };
storm(
  test,
  "a sleep past every deadline",
  FAULTS / 5,
  { faults: ["sleep"], sleepSeconds: 125, config: { timeouts } },
  never,
);
