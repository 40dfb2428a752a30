import type { Finding, Forge, Job, TapContext, Usage, WorkerReport } from "forge-agent";
import { type ConversationResult, formatFindings } from "forge-agent/api";
import { totalUsage } from "#shared";
import { finalClaim, noClaim } from "../claim.js";
import { readCompletion } from "../completion-file.js";
import { Notes } from "./notes.js";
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

const advice = (findings: Finding[]): string =>
  `Your files pass, but no test runs some of the lines that you changed:\n\n${formatFindings(findings)}\n\n` +
  "If you add a test, update .forge/completion.json. If these lines aren't worth one, say so and change nothing.";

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
  const notes = new Notes(forge.journal, attempt);
  const used: Usage[] = [];
  const converse = async (prompt: string) => {
    const result = await conversations.run({ ...request, prompt, interject: () => notes.take() }, context);
    used.push(result.usage);
    const claim = await readClaim(job, result);
    const own = { model: result.model, usage: totalUsage(used), heard: notes.heard };
    // A malformed claim is passed on as it is, for the kernel to refuse.
    const report = typeof claim === "object" ? { ...claim, ...own } : claim;
    return { report, isDone: typeof claim === "object" && claim.status === "done" && result.ended === "answered" };
  };
  const announce = (findings: Finding[], what: string) => {
    const codes = [...new Set(findings.map(({ code }) => code))];
    context.emit({ type: "worker_corrected", codes, notice: `${what} (${codes.join(", ")}): the worker continues` });
  };

  let { report, isDone } = await converse(attempt.prompt);
  let checked: string | undefined;
  for (let checks = 0; isDone && checks < MAX_CHECKS; checks++) {
    // Files that the worker has left as they were need no second check.
    if ((await job.snapshot()) === checked) break;
    const findings = await job.check({ notes: true });
    const untested = findings.filter(({ code, fix }) => code === "unexecuted_lines" && fix);
    if (untested.length > 0 && findings.every(({ severity }) => severity === "note")) {
      await job.keep(report);
      announce(untested, "some new lines have no test");
      // The work passes already, so not even a model that fails now may cost the attempt.
      const advised = await converse(advice(untested)).catch(() => context.signal.throwIfAborted());
      return advised?.report ?? report;
    }
    const failures = findings.filter(({ severity }) => severity === "fail");
    if (failures.length === 0 || !failures.every(({ code }) => FIXABLE_CODES.includes(code))) break;
    announce(failures, "not finished yet");
    checked = await job.snapshot();
    ({ report, isDone } = await converse(feedback(failures)));
  }
  return report;
}
