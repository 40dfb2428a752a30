import type { ProofRequest } from "../contracts/proof.js";
import type { Host } from "../host/host.js";
import { prove } from "../proof/prove.js";
import type { Epic } from "../schema/epic.js";
import type { Receipt } from "../schema/receipt.js";

const LOST_TESTS = { what: "the held-out tests", why: "they stayed in the clone that built the change" };

/** Proves a commit that someone made from Forge's work, with the waivers and held-out tests of that work's receipt. */
export async function proveAgain(host: Host, spec: Epic, request: ProofRequest, earlier?: Receipt): Promise<Receipt> {
  const blob = earlier?.held_out;
  const isLost = blob && (await host.repository.tryGit(["cat-file", "-e", "--end-of-options", blob])).code !== 0;
  const demands = { ...request.demands, held_out: isLost ? undefined : blob };
  // Only a task leads the proof to the user's own folder of held-out tests.
  const task = spec.held_out ? spec : undefined;
  const receipt = await prove(host, { ...request, epic: spec.id, task, demands, waivers: earlier?.waivers });
  return isLost && !task ? { ...receipt, not_checked: [...receipt.not_checked, LOST_TESTS] } : receipt;
}
