import type { Plugin } from "forge-agent";
import { STAGE } from "forge-agent/api";
import { z } from "zod";
import type { ViewDefinition } from "#kernel";

const PRIORITY_EVENTS = ["epic_approved", "epic_rejected", "epic_requeued", "epic_answered"];

/** The epics that a person sent back into the queue, in the order that they did. */
const QUEUE: ViewDefinition<string[]> = {
  name: "priority",
  version: 1,
  keys: ({ type }) => ([...PRIORITY_EVENTS, "epic_started", "priority_cleared"].includes(type) ? ["queue"] : []),
  reduce(queue = [], { type, epic }) {
    if (type === "priority_cleared") return [];
    const others = queue.filter((id) => id !== epic);
    return epic && PRIORITY_EVENTS.includes(type) ? [...others, epic] : others;
  },
};

export default {
  name: "priority",
  apiVersion: 1,
  description: "Puts the epics that a person approved, rejected, requeued or answered ahead of the rest.",
  apply(forge) {
    const view = forge.view(QUEUE);
    const queue = () => view.get("queue") ?? [];
    forge.addEvent("priority_cleared", z.object({}).describe("No epic jumps the queue any more."));
    forge.hooks.select.tap({ name: "priority", stage: STAGE.select.priority }, (ready) => {
      const first = queue().flatMap((id) => ready.filter((epic) => epic.id === id));
      return [...first, ...ready.filter((epic) => !first.includes(epic))];
    });
    forge.addCommand({
      name: "priority list",
      description: "List the epics that jump the queue",
      run: async ({ print }) => print({ epics: queue() }, queue().join("\n") || "No epic jumps the queue."),
    });
    forge.addCommand({
      name: "priority clear",
      description: "Return all priority epics to their normal order",
      async run({ print }) {
        forge.emit({ type: "priority_cleared" });
        print({ epics: [] }, "All epics are back in their normal order.");
      },
    });
  },
} satisfies Plugin;
