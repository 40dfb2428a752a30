import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { onTestFinished } from "vitest";
import { FAULTS } from "./chaos-faults.ts";
import { holdsInvariants } from "./chaos-invariants.ts";
import { Scene } from "./chaos-scene.ts";
import { until } from "./project.ts";

/**
 * Works three epics under up to `blows` faults, each a seeded few events and milliseconds after the last, and starts the
 * engine again whenever it has ended. Then lets it finish in peace, and checks what no fault may change. `struck` counts the
 * faults that met a running engine. `setting` is the `Scene`'s.
 */
export async function survive({ seed, blows, faults, ...setting }) {
  const scene = await Scene.open({ seed, ...setting });
  onTestFinished(() => scene.close());
  const moments = fc.tuple(fc.nat(setting.team ? 90 : 36), fc.nat(120), fc.constantFrom(...faults), fc.nat());
  const struck = [];
  for (const [events, ms, fault, dice] of fc.sample(moments, { seed, numRuns: blows, unbiased: true })) {
    const engine = scene.engine ?? scene.start();
    const due = engine.events + events;
    await until(() => engine.events > due || !scene.engine, "the engine's events");
    await sleep(ms);
    if (engine.code === 0) break;
    if (!scene.engine) continue;
    await FAULTS[fault](scene, dice);
    struck.push(fault);
  }
  await scene.engine?.ended;
  scene.isCalm = true;
  const last = await scene.start().ended;
  const story = `seed ${seed}, after ${struck.join(", ")}`;
  const stops = await holdsInvariants(scene, last, story);
  await scene.close();
  return { struck: struck.length, stops: stops.map(({ cause }) => cause), providerFaults: scene.providerFaults };
}
