import { posix } from "node:path";
import {
  type Change,
  type Examination,
  type FindingInput,
  type Inspection,
  type Plugin,
  StepFailed,
} from "forge-agent";
import { z } from "zod";
import { findNewProblems } from "./shared/new-problems.js";

export default {
  name: "proof-lint",
  apiVersion: 1,
  description: "Runs the toolchain's lint, type and format steps. Only what the base doesn't have counts.",
  required: true,
  apply(forge) {
    forge.addEvent(
      "check_unavailable",
      z.object({ step: z.string(), notice: z.string() }).describe("A check that the project configures can't run."),
    );
    // `forge verify` keeps no journal, and prints what wasn't checked itself.
    let warned: Set<string> | undefined;
    forge.onStart(() => {
      warned = new Set();
    });

    forge.hooks.examine.tapPromise("proof-lint", async (examination, { emit }) => {
      const { toolchain, change } = examination;
      if (!toolchain.inspect)
        return { not_checked: [{ what: "lint", why: `the ${toolchain.name} toolchain has no linter` }] };
      const head = await runInspections(examination, "head");
      const base = head.some(({ diagnostics }) => diagnostics.length > 0)
        ? await runInspections(examination, "base")
        : [];
      const findings = head.flatMap((now) => judge(change, now, findSame(base, now)));
      const gaps = head.flatMap((now) => {
        const why = now.skipped ?? explainNoReport(now, findSame(base, now));
        return why ? { inspection: now, why } : [];
      });
      for (const { inspection, why } of gaps.filter((gap) => gap.inspection.configured)) {
        const { step, tool } = inspection;
        if (inspection.skipped && (await runsAtBase(examination, inspection))) {
          // A change that doesn't build stops linters too, and is reported for that.
          if ((await examination.results())?.comparison.broken.length !== 0) continue;
          const message = `The ${step} check runs without this change, and can't run with it. ${why}.`;
          findings.push({ check: "proof", code: "lint_broken", severity: "review", message, fix: "Let it run again." });
        } else if (step !== "types" && examination.overridden[step] === tool) {
          const message = `The ${step} check can't judge this change. ${why}. Fix that, or change project.commands.${step}.`;
          findings.push({ check: "proof", code: "lint_unavailable", severity: "unknown", message });
        } else {
          const notice = `warning: a configured ${step} check can't run. ${why}`;
          if (warned && !warned.has(notice)) emit({ type: "check_unavailable", step, notice });
          warned?.add(notice);
        }
      }
      return { findings, not_checked: gaps.map(({ inspection, why }) => ({ what: inspection.step, why })) };
    });
  },
} satisfies Plugin;

/** A tree that can't be set up gives none. The test run reports that failure. */
async function runInspections(
  { change, inspect }: Examination,
  side: "base" | "head",
  paths?: string[],
): Promise<Inspection[]> {
  if (change[side].paths.length === 0) return [];
  return inspect(side, paths).catch((error: unknown) => (error instanceof StepFailed ? [] : Promise.reject(error)));
}

const findSame = (inspections: readonly Inspection[], { step, tool }: Inspection) =>
  inspections.find((other) => other.step === step && other.tool === tool);

/** A check that fails on both sides and names no file would hide any new problem. */
function explainNoReport(now: Inspection, before?: Inspection): string | undefined {
  const namesNothing = (inspection?: Inspection) =>
    inspection?.diagnostics.length === 1 && inspection.diagnostics[0]?.file === undefined;
  return namesNothing(now) && namesNothing(before)
    ? `${now.tool} fails with or without this change, and names no file`
    : undefined;
}

/** A tool that is given no files isn't started, so a similar file of the base stands in for each new one. */
async function runsAtBase(examination: Examination, inspection: Inspection): Promise<boolean> {
  const { change, toolchain } = examination;
  const findStandIn = (path: string) => {
    const role = toolchain.roleOf(path);
    const similar = change.base.paths.filter(
      (other) => posix.extname(other) === posix.extname(path) && toolchain.roleOf(other) === role,
    );
    return similar.find((other) => posix.dirname(other) === posix.dirname(path)) ?? similar[0];
  };
  const paths = change.files.map(({ path }) => (change.base.has(path) ? path : findStandIn(path)));
  const known = [...new Set(paths.filter((path) => path !== undefined))];
  const before = findSame(await runInspections(examination, "base", known), inspection);
  if (!before || before.skipped) return false;
  // The project's own command runs whatever the files are. Another tool may have had nothing of its language to read.
  const isCommand = inspection.step !== "types" && examination.commands[inspection.step] !== undefined;
  return isCommand || change.files.every(({ path }, at) => paths[at] || toolchain.roleOf(path) === "other");
}

function judge(change: Change, now: Inspection, before?: Inspection): FindingInput[] {
  return findNewProblems(change, now.diagnostics, before?.diagnostics ?? []).map(({ file, line, message }) => ({
    check: "proof",
    code: now.step,
    severity: now.configured || before?.configured ? "fail" : "note",
    message: `${now.tool}: ${message.replace(/\.$/, "")}.`,
    file,
    line,
  }));
}
