import { UsageError } from "forge-agent";
import { type Call, textOption } from "../cli/call.js";
import { baselineFile, writeJson } from "./baseline.js";
import { findPromotionBlocker, percent, qualifyingRuns, REPLAYED, Replayed, readThreshold } from "./gate.js";
import { finish } from "./suite.js";

export async function run(call: Call): Promise<number> {
  const signer = textOption(call, "signOff")?.trim();
  if (!signer) throw new UsageError("Turning the gate on needs a person's approval. Add --sign-off NAME.");
  const { forge } = await call.open();
  const threshold = readThreshold(call, forge.home);
  const runs: Replayed[] = [];
  for (const event of forge.journal.events()) if (event.type === REPLAYED) runs.push(Replayed.parse(event));
  const evidence = qualifyingRuns(runs);
  const objection = findPromotionBlocker(evidence, threshold);
  if (objection) return finish(call, { ok: false, objection, evidence, text: `The gate is unchanged. ${objection}` });

  const file = baselineFile(forge.home, "gate");
  const gate = { threshold, signed_off_by: signer, time: new Date().toISOString(), evidence };
  await writeJson(file, gate);
  const text = `The gate is on: \`forge canary\` now replays too, and fails under ${percent(threshold)}. Commit ${file}.`;
  return finish(call, { ok: true, ...gate, text });
}
