import type { Finding, Forge, Job, TapContext, Usage, WorkerReport } from "forge-agent";
import { type ConversationResult, formatFindings } from "forge-agent/api";
import { totalUsage } from "#shared";
import { finalClaim, noClaim } from "../claim.js";
import { readCompletion } from "../completion-file.js";
import { STOP_REASONS } from "./stop-reasons.js";

/** How many times a worker that claims to be done is shown what still fails. */
const MAX_CHECKS = 2;
/** Honest mistakes, which are cheapest to fix while the worker has the code in mind. Anything else ends the attempt. */
const FIXABLE_CODES = [
  "regression",
  "new_test_fails",
  "build_fails",
  "must_pass",
  "lint",
  "types",
  "format",
  "step_failed",
  "scenario_failed",
];

const feedback = (findings: Finding[]): string =>
  `Forge checked your files in a clean checkout, and they don't pass yet:\n\n${formatFindings(findings)}\n\n` +
  `Fix this, and update .forge/completion.json. If you can't, say "partial" or "blocked" there.`;

async function readClaim({ root }: Job, { ended, text }: ConversationResult): Promise<WorkerReport> {
  const written = await readCompletion(root);
  return ended === "answered" ? finalClaim(written, text) : (written ?? unfinished(ended, text));
}

const unfinished = (ended: keyof typeof STOP_REASONS, text: string): WorkerReport =>
  ended === "refused" || ended === "empty_reply"
    ? noClaim(ended, text)
    : { status: "partial", summary: STOP_REASONS[ended] };

/** One attempt's conversation. It pauses for each check, so that no process of the worker's can help the tests. */
export async function runAttempt(forge: Forge, job: Job, context: TapContext): Promise<WorkerReport> {
  const { attempt } = job;
  const conversations = await forge.use("conversations");
  const request = { role: attempt.role, attempt, site: job, id: `${attempt.epic.id}/${attempt.id}` };
  const used: Usage[] = [];
  let { prompt } = attempt;
  let checked: string | undefined;
  for (let checks = 0; ; checks++) {
    const result = await conversations.run({ ...request, prompt }, context);
    used.push(result.usage);
    const claim = await readClaim(job, result);
    // A malformed claim is passed on as it is, for the kernel to refuse.
    if (typeof claim !== "object") return claim;
    const mayFix = claim.status === "done" && result.ended === "answered" && checks < MAX_CHECKS;
    // Files that the worker has left as they were need no second check.
    const tree = mayFix ? await job.snapshot() : checked;
    const failures = tree !== checked ? (await job.check()).filter(({ severity }) => severity === "fail") : [];
    if (failures.length === 0 || !failures.every(({ code }) => FIXABLE_CODES.includes(code)))
      return { ...claim, model: result.model, usage: totalUsage(used) };
    const codes = [...new Set(failures.map(({ code }) => code))];
    context.emit({
      type: "worker_corrected",
      codes,
      notice: `not finished yet (${codes.join(", ")}): the worker continues`,
    });
    prompt = feedback(failures);
    checked = await job.snapshot();
  }
}
