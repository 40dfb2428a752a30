import type { Plugin } from "forge-agent";
import { z } from "zod";
import type { ViewDefinition } from "#kernel";

const MAX_SAMPLES = 50;
const MIN_SAMPLES = 3;

/** Actual size over estimated size, for the latest subtasks. */
const RATIOS: ViewDefinition<number[]> = {
  name: "calibration",
  version: 1,
  keys: ({ type }) => (type === "calibration_recorded" ? ["ratios"] : []),
  reduce: (ratios = [], { actual, estimated }) => [...ratios, Number(actual) / Number(estimated)].slice(-MAX_SAMPLES),
};

export default {
  name: "calibration",
  apiVersion: 1,
  description: "Compares estimated sizes with actual ones, and tells the decomposer how far off its estimates are.",
  apply(forge) {
    const view = forge.view(RATIOS);
    forge.addEvent(
      "calibration_recorded",
      z.object({ estimated: z.number(), actual: z.number() }).describe("A subtask's size, planned and measured."),
    );
    forge.addEvent(
      "calibration_skipped_zero_actual",
      z.object({}).describe("Landed work with an estimate had no lines of product code, so it is not counted."),
    );
    forge.addEvent(
      "calibration_skipped_measurement_failure",
      z.object({}).describe("Its size could not be measured, so it is not counted."),
    );
    forge.hooks.learn.tap("calibration", ({ receipt, subtasks, tried }, { emit }) => {
      if (!receipt) return;
      for (const { id: subtask, estimated_lines: estimated } of subtasks) {
        if (!estimated) continue;
        const actual = tried.find((one) => one.subtask === subtask && one.verdict !== "fail")?.result.size?.lines;
        if (actual === undefined) emit({ type: "calibration_skipped_measurement_failure", subtask });
        else if (actual === 0) emit({ type: "calibration_skipped_zero_actual", subtask });
        else emit({ type: "calibration_recorded", subtask, estimated, actual });
      }
    });
    forge.hooks.prompt.tap("calibration", ({ role, sections }) => {
      if (role !== "decomposer") return;
      const ratios = view.get("ratios")?.toSorted((a, b) => a - b) ?? [];
      if (ratios.length < MIN_SAMPLES) return;
      const median = ratios[Math.floor(ratios.length / 2)]?.toFixed(1);
      const text = `In this project, subtasks came to ${median} times their estimates (the median of ${ratios.length}). Allow for that.`;
      sections.push({ title: "Calibration", text });
    });
  },
} satisfies Plugin;
