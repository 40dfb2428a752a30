import type { Plugin } from "forge-agent";

const MECHANICAL = ["build_fails", "lint", "types", "format"];

export default {
  name: "fixer",
  apiVersion: 1,
  description: "Where only build or lint errors stand, mends the attempt in place under a short deadline.",
  apply(forge) {
    forge.hooks.next.tap("fixer", ({ tried, findings, step }) => {
      const last = tried.at(-1);
      const faults = findings.filter(({ code }) => code !== "completion_mismatch");
      const isMechanical = faults.length > 0 && faults.every(({ code }) => MECHANICAL.includes(code));
      // A command has one way to work, whatever the role.
      if (
        !last ||
        !isMechanical ||
        step.kind !== "attempt" ||
        last.attempt.role === "fixer" ||
        last.attempt.worker === "command"
      )
        return undefined;
      return {
        step: {
          kind: "attempt",
          role: "fixer",
          count: 1,
          from: last.verdict === "pass" ? step.from : last.result.commit,
        },
      };
    });
  },
} satisfies Plugin;
