import {
  type Change,
  type Diagnostic,
  type Examination,
  type FindingInput,
  type Inspection,
  type Plugin,
  StepFailed,
} from "forge-agent";
import { z } from "zod";
import { newProblems } from "./shared/new-problems.js";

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
      for (const { step, skipped } of warned ? await unavailable(examination, head) : []) {
        const notice = `warning: a configured ${step} check can't run. ${skipped}`;
        if (!warned?.has(notice)) emit({ type: "check_unavailable", step, notice });
        warned?.add(notice);
      }
      const base = head.some(({ diagnostics }) => diagnostics.length > 0)
        ? await runInspections(examination, "base")
        : [];
      return {
        findings: head.flatMap((now) =>
          judge(
            change,
            now,
            base.find(({ step, tool }) => step === now.step && tool === now.tool),
          ),
        ),
        not_checked: head.flatMap(({ step, skipped }) => (skipped ? { what: step, why: skipped } : [])),
      };
    });
  },
} satisfies Plugin;

/** A tree that can't be set up gives none. The test run reports that failure. */
async function runInspections({ change, inspect }: Examination, side: "base" | "head"): Promise<Inspection[]> {
  if (change[side].paths.length === 0) return [];
  return inspect(side).catch((error: unknown) => (error instanceof StepFailed ? [] : Promise.reject(error)));
}

/** The configured checks that didn't run, unless that may only be because the change is broken. */
async function unavailable(examination: Examination, head: Inspection[]): Promise<Inspection[]> {
  const skipped = head.filter(({ configured, skipped }) => configured && skipped);
  if (skipped.length === 0 || (await examination.passed())) return skipped;
  const base = await runInspections(examination, "base");
  return skipped.filter(({ tool }) => base.some((before) => before.tool === tool && before.skipped));
}

function judge(change: Change, now: Inspection, before?: Inspection): FindingInput[] {
  const files = new Map(change.files.map((file) => [file.path, file]));
  const keyOf = (file: string | undefined, message: string) => `${file}\0${message}`;
  const baseKeys = (before?.diagnostics ?? []).map(({ file, message }) => keyOf(file, message));
  const keyAtBase = ({ file, message }: Diagnostic) => keyOf(files.get(file ?? "")?.movedFrom ?? file, message);
  const isOnChangedLine = ({ file, line }: Diagnostic) =>
    Number(files.get(file ?? "")?.changedLines.includes(line ?? 0) ?? false);
  // If a message appears once more than before, show the one on a changed line.
  const diagnostics = now.diagnostics.toSorted((a, b) => isOnChangedLine(a) - isOnChangedLine(b));
  return newProblems(diagnostics, baseKeys, keyAtBase).map(({ file, line, message }) => ({
    check: "proof",
    code: now.step,
    severity: now.configured || before?.configured ? "fail" : "note",
    message: `${now.tool}: ${message.replace(/\.$/, "")}.`,
    file,
    line,
  }));
}
