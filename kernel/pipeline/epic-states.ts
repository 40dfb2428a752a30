import type { Repository } from "../git/repository.js";
import type { Host } from "../host/host.js";
import { type Epic, taskDigest } from "../schema/epic.js";
import type { Receipt } from "../schema/receipt.js";
import { computeEpicStates, type EpicState } from "../state/epic-state.js";
import { addReceipt, FETCHED_NOTES, fetchReceipts, type Proof, readReceipt, shareHeldOut } from "../state/notes.js";
import { Target } from "../state/target.js";
import { EPICS_VIEW } from "../state/view.js";
import { proveAgain } from "./prove-again.js";

export const LEASE = "engine";

/**
 * Reads the state of every epic in the backlog or the journal. Missing receipts are fetched from `origin`, once for
 * each commit.
 */
export async function readEpicStates(host: Host, target: string, backlog: readonly Epic[]): Promise<EpicState[]> {
  const { repository } = host;
  const tip = (await repository.read.resolveCommit(`refs/heads/${target}`)) ?? (await repository.resolve(target));
  const advise = await host.useIfProvided("advice");
  const findUndone = await host.use("reverts");
  const read = async () => {
    const rows = new Map(host.view(EPICS_VIEW).entries());
    const hasEngine = host.journal.locks.holder(LEASE) !== undefined;
    const computed = await computeEpicStates({ repository, target, tip, backlog, rows, hasEngine, findUndone });
    // What git and the backlog show was not known to any outcome, so no outcome's advice covers it.
    for (const epic of computed) {
      const cause = epic.branch_changed ? "approval.branch_changed" : epic.cause;
      if (epic.branch_changed || (cause && !epic.kind))
        epic.advice = advise?.({ epic: epic.id, target, cause, branch: epic.branch });
    }
    return computed;
  };
  const states = await read();
  const sought = host.cache.table<true>("receipts_sought");
  const missing = states.flatMap(({ state, commit = "" }) =>
    state === "unverified" && !sought.get(commit) ? commit : [],
  );
  if (missing.length === 0) return states;
  await fetchReceipts(repository);
  for (const commit of missing) sought.putSync(commit, true);
  return read();
}

/** Finds the receipt of Forge's own work on an epic. `isSameTask` is false if the epic has been edited since. */
export async function findEarlierReceipt(
  repository: Repository,
  { spec, commit = "" }: EpicState,
): Promise<{ receipt: Receipt; isSameTask: boolean } | undefined> {
  const proofs = await (await Target.at(repository, commit)).readProofs(spec.id);
  const isSameTask = ({ task_digest }: Proof) => task_digest === taskDigest(spec);
  const proof = proofs.find((one) => one.commit === commit) ?? proofs.findLast(isSameTask);
  const receipt =
    proof &&
    ((await readReceipt(repository, proof.commit)) ?? (await readReceipt(repository, proof.commit, FETCHED_NOTES)));
  return receipt && { receipt, isSameTask: isSameTask(proof) };
}

/** Proves the commit of an epic that is landed and unverified. Where it passes, its new receipt makes the epic done. */
export async function verifyLanding(host: Host, epic: EpicState, signal: AbortSignal): Promise<Receipt> {
  const { id, spec, commit: head = "" } = epic;
  const earlier = (await findEarlierReceipt(host.repository, epic))?.receipt;
  const demands = { kind: spec.kind ?? earlier?.kind, must_pass: spec.must_pass, changes_tests: spec.changes_tests };
  const base = await host.repository.resolve(`${head}^`);
  const proof = await proveAgain(host, spec, { base, head, demands, signal }, earlier);
  const receipt = { ...proof, task_digest: taskDigest(spec), remade: earlier?.head === head ? earlier.remade : true };
  host.record({ type: "landing_checked", epic: id, receipt });
  if (receipt.verdict !== "pass") return receipt;
  await shareHeldOut(host.repository, receipt);
  await addReceipt(host.repository, head, receipt);
  return receipt;
}
