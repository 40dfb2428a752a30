import { askForRulings, type Ruling } from "../proof/waivers.js";
import type { Finding } from "../schema/receipt.js";
import type { EpicRun } from "./epic-run.js";
import { withAdditions } from "./talk.js";

/** Returns an epic's rulings on changed old tests. Each is asked for once, so a retry can't get another by chance. */
export function ruleOnTestChanges(run: EpicRun, findings: readonly Finding[]): Promise<Ruling[]> {
  return run.rulingQueue(async () => {
    const known = run.progress.rulings ?? [];
    // A question may be a worker's words, which must neither sway the judge nor serve as its quote.
    const usersOwn = run.progress.additions.map(({ text, seq }) => ({ text, seq }));
    const epic = run.withUsersNotes(withAdditions(run.spec, usersOwn));
    const task = { epic, criteria: run.epic.acceptance, base: run.plan.base };
    const rulings = await askForRulings(run.host, { ...task, findings, known }, run.call());
    if (rulings.length > 0) run.record({ type: "test_changes_ruled", rulings });
    return [...known, ...rulings];
  });
}
