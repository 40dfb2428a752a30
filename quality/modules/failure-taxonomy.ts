import type { Plugin } from "forge-agent";
import type { Diagnosis } from "forge-agent/api";
import type { ViewDefinition } from "#kernel";
import { someOf } from "#shared";
import { CLASSES, type FailureClass, rejectionsIn } from "./failure-classes.js";

const EPICS_KEPT = 20;
/** Workers are warned about a class of failure once it has hit this many epics. */
const RECURRING_EPICS = 2;
const MAX_ADVICE = 3;

const FAILURES_VIEW: ViewDefinition<Diagnosis<FailureClass>> = {
  name: "failures",
  version: 1,
  keys: (event) => rejectionsIn(event).map((rejection) => rejection.class),
  reduce(row, event, key) {
    const found = rejectionsIn(event).find((rejection) => rejection.class === key);
    if (!found) return row;
    const { count = 0, codes = {}, epics = [] } = row ?? {};
    return {
      class: found.class,
      count: count + 1,
      codes: { ...codes, [found.code]: (Number(codes[found.code]) || 0) + 1 },
      epics: [...epics.filter((id) => id !== event.epic), ...(event.epic ? [event.epic] : [])].slice(-EPICS_KEPT),
      last: { time: event.time, message: found.message.slice(0, 300) },
    };
  },
};

function describe({ class: name, count, codes, epics, last }: Diagnosis<FailureClass>): string {
  const counted = Object.entries(codes).map(([code, times]) => `${code} ${times}`);
  const heading = `${String(count).padStart(4)}  ${name} (${someOf(counted)}) in ${someOf(epics.toReversed(), 5)}`;
  return `${heading}\n      last: ${last.message.split("\n")[0]}`;
}

export default {
  name: "failure-taxonomy",
  apiVersion: 1,
  description: "Classifies every rejection, and warns workers about those that recur.",
  apply(forge) {
    const view = forge.view(FAILURES_VIEW);
    const classes = () =>
      view
        .entries()
        .map(([, row]) => row)
        .sort((a, b) => b.count - a.count);
    forge.provide("diagnostics", () => ({ classes }));
    forge.hooks.prompt.tap("failure-taxonomy", ({ role, subtask, sections }) => {
      if (role !== "worker" || !subtask) return;
      const recurring = classes().filter((one) => one.epics.length >= RECURRING_EPICS && CLASSES[one.class].advice);
      const text = recurring
        .slice(0, MAX_ADVICE)
        .map((one) => `- ${CLASSES[one.class].advice}`)
        .join("\n");
      sections.push({ title: "What has often gone wrong in this project", text });
    });
    forge.addCommand({
      name: "diagnostics",
      description: "Show why work has been rejected, by class",
      async run({ print }) {
        const all = classes();
        const rejections = all.reduce((sum, { count }) => sum + count, 0);
        print({ rejections, classes: all }, all.map(describe).join("\n") || "Nothing has been rejected.");
      },
    });
  },
} satisfies Plugin;
