import type { Forge, Plugin } from "forge-agent";
import { outsideDeadlines } from "#kernel";
import { getTeamLevel } from "../team.js";
import { ExamStore } from "./exam-store.js";
import { examine } from "./examine.js";

export default {
  name: "examiner",
  apiVersion: 1,
  description: "Writes held-out tests from the task alone, and has an arbiter rule on those that fail.",
  needs: ["models"],
  apply(forge) {
    const store = new ExamStore(forge);
    forge.provide("examiner", () => ({ examine: (request, context) => examine(forge, store, request, context) }));
    writeBesideTheWorker(forge, store);

    forge.hooks.approve.tap("examiner", ({ receipt }) => {
      const isUnexamined = receipt.findings.some(({ code }) => code === "exam_unusable");
      if (!isUnexamined || forge.config.approval.mode !== "trust") return undefined;
      return {
        cause: "not_examined",
        wait: "the examiner gave no usable test, so nothing checked it against the task.",
      };
    });
  },
} satisfies Plugin;

/** A fix or a refactor is tested through the base's interface, so its exam needn't wait for the worker. */
function writeBesideTheWorker(forge: Forge, store: ExamStore): void {
  const running = new Map<string, { ending: AbortController; ended: Promise<unknown> }>();
  forge.hooks.next.tapPromise("examiner", async ({ epic, base, tried }, { emit }) => {
    const isEarly = tried.length === 0 && !running.has(epic.id) && store.lastSentBack(epic.id) === undefined;
    if (!isEarly || (epic.kind !== "fix" && epic.kind !== "refactor") || !(await getTeamLevel(forge))) return;
    const brief = { task: epic, base, signatures: "" };
    const ending = new AbortController();
    const context = { signal: ending.signal, emit, epic: epic.id };
    const written = outsideDeadlines(() => store.getOrWrite(store.keyOf(epic.id, brief), brief, context));
    // The proof asks again, and reports the error.
    running.set(epic.id, { ending, ended: written.catch(() => {}) });
  });

  const stop = async (epic = "") => {
    const job = running.get(epic);
    running.delete(epic);
    job?.ending.abort();
    await job?.ended;
  };
  forge.hooks.learn.tapPromise("examiner", ({ epic }) => stop(epic.id));
  forge.onClose(() => Promise.all([...running.keys()].map(stop)));
}
