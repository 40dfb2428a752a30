import { isDeepStrictEqual } from "node:util";
import type { Finding, Plugin } from "forge-agent";
import { lastRound } from "./team.js";

const MECHANICAL = ["build_fails", "lint", "types", "format"];

/** An attempt's own findings come first in the list of open ones. */
function hasSameBlockingFindings(own: readonly Finding[], open: readonly Finding[]): boolean {
  const blocking = own.filter(({ severity }) => severity !== "note");
  return blocking.length > 0 && isDeepStrictEqual(blocking, open.slice(0, blocking.length));
}

export default {
  name: "fixer",
  apiVersion: 1,
  description: "Fixes an attempt in place, with a short deadline, if it has only build or lint errors.",
  apply(forge) {
    forge.hooks.next.tap("fixer", ({ tried, findings, step }) => {
      const problems = findings.filter(({ code }) => code !== "completion_mismatch");
      const isMechanical = problems.length > 0 && problems.every(({ code }) => MECHANICAL.includes(code));
      const round = lastRound(tried);
      // A command worker behaves the same in every role.
      const mayHelp =
        round.length > 0 && round.every(({ attempt }) => attempt.role !== "fixer" && attempt.worker !== "command");
      if (step.kind !== "attempt" || !isMechanical || !mayHelp) return undefined;
      // If no candidate has exactly these findings, they came from the combined tree, so the step starts from that.
      const failedCandidate = round.find(({ result }) => hasSameBlockingFindings(result.findings, findings));
      return { step: { ...step, role: "fixer", count: 1, from: failedCandidate?.result.commit ?? step.from } };
    });
  },
} satisfies Plugin;
