import { isDeepStrictEqual } from "node:util";
import type { Finding, Plugin } from "forge-agent";
import { lastRound } from "./team.js";

const MECHANICAL = ["build_fails", "lint", "types", "format"];

/** An attempt's own findings lead those that are open. */
function hasSameBlockingFindings(own: readonly Finding[], open: readonly Finding[]): boolean {
  const blocking = own.filter(({ severity }) => severity !== "note");
  return blocking.length > 0 && isDeepStrictEqual(blocking, open.slice(0, blocking.length));
}

export default {
  name: "fixer",
  apiVersion: 1,
  description: "Where only build or lint errors stand, mends the attempt in place under a short deadline.",
  apply(forge) {
    forge.hooks.next.tap("fixer", ({ tried, findings, step }) => {
      const problems = findings.filter(({ code }) => code !== "completion_mismatch");
      const isMechanical = problems.length > 0 && problems.every(({ code }) => MECHANICAL.includes(code));
      const round = lastRound(tried);
      // A command has one way to work, whatever the role.
      const mayHelp =
        round.length > 0 && round.every(({ attempt }) => attempt.role !== "fixer" && attempt.worker !== "command");
      if (step.kind !== "attempt" || !isMechanical || !mayHelp) return undefined;
      // Where no candidate has just these faults, they are the combined tree's, and the step starts from that.
      const failedCandidate = round.find(({ result }) => hasSameBlockingFindings(result.findings, findings));
      return { step: { ...step, role: "fixer", count: 1, from: failedCandidate?.result.commit ?? step.from } };
    });
  },
} satisfies Plugin;
