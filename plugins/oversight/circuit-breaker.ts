import { EpicStopped, isEvent, type Plugin, setting } from "forge-agent";
import { STAGE } from "forge-agent/api";
import { z } from "zod";
import { onOwnRun } from "./own-run.js";

const BREAKER = setting(
  "circuit_breaker",
  z
    .strictObject({
      max_failures: z
        .number()
        .int()
        .positive()
        .default(10)
        .describe("Epics in a row that may end shelved or in an error before the run stops."),
      max_epic_errors: z
        .number()
        .int()
        .positive()
        .default(5)
        .describe("Errors in a row after which one epic waits to be requeued."),
    })
    .prefault({}),
);

export default {
  name: "circuit-breaker",
  apiVersion: 1,
  description: "Stops a run, or sets an epic aside, after repeated failure.",
  settings: [BREAKER],
  apply(forge) {
    const errors = forge.view<number>({
      name: "errors_in_a_row",
      version: 1,
      keys: ({ type, epic }) => (epic && (type === "epic_outcome" || type === "epic_requeued") ? [epic] : []),
      reduce: (count = 0, { kind }) => (kind === "error" ? count + 1 : undefined),
    });
    forge.addEvent("circuit_opened", z.object({}).describe("An epic is set aside for its repeated errors."));
    const reported = new Set<string | undefined>();
    let failures = 0;
    onOwnRun(forge, (event) => {
      if (isEvent(event, "run_started")) failures = 0;
      if (isEvent(event, "epic_requeued")) reported.delete(event.epic);
      if (isEvent(event, "epic_outcome") && event.cause !== "epic.cancelled")
        failures = ["error", "shelved", "shelved_by_redteam"].includes(event.kind) ? failures + 1 : 0;
    });
    forge.hooks.select.tap({ name: "circuit-breaker", stage: STAGE.select.circuitBreaker }, (ready, { emit }) => {
      const { max_failures, max_epic_errors } = forge.setting(BREAKER);
      if (failures >= max_failures)
        throw new EpicStopped({
          kind: "error",
          cause: "circuit.open",
          message: `${failures} epics in a row failed (circuit_breaker.max_failures). See \`forge status\`, and run again.`,
        });
      const failing = new Map(errors.entries());
      const skipped = ready.filter(({ id }) => (failing.get(id) ?? 0) >= max_epic_errors);
      for (const { id } of skipped.filter((epic) => !reported.has(epic.id))) {
        reported.add(id);
        emit({
          type: "circuit_opened",
          epic: id,
          notice: `set aside after ${max_epic_errors} errors in a row. Fix the cause, then run \`forge requeue ${id}\`.`,
        });
      }
      return ready.filter((epic) => !skipped.includes(epic));
    });
  },
} satisfies Plugin;
