import type { Finding, Receipt } from "forge-agent";

const LEVELS: Record<Finding["severity"], string> = {
  fail: "error",
  unknown: "error",
  review: "warning",
  note: "note",
};

/** SARIF 2.1.0. GitHub rejects a result with no location, so a finding without a file points at the repository root. */
export function receiptSarif({ findings, verdict, not_checked, base, tree }: Receipt): object {
  const codes = [...new Set(findings.map(({ code }) => code))];
  const results = findings.map(({ code, severity, message, evidence, file = ".", line = 1 }) => ({
    ruleId: code,
    ruleIndex: codes.indexOf(code),
    level: LEVELS[severity],
    // Brackets would make links, and braces placeholders.
    message: {
      text: [message, evidence].filter(Boolean).join("\n").replace(/[[\]]/g, "\\$&").replace(/[{}]/g, "$&$&"),
    },
    locations: [
      {
        physicalLocation: {
          artifactLocation: { uri: file.split("/").map(encodeURIComponent).join("/") },
          region: { startLine: Math.max(1, line) },
        },
      },
    ],
  }));
  const notifications = not_checked.map(({ what, why }) => ({
    level: "note",
    message: { text: `Not checked: ${what} (${why})` },
  }));
  return {
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [
      {
        tool: { driver: { name: "Forge", rules: codes.map((id) => ({ id })) } },
        invocations: [{ executionSuccessful: verdict !== "unknown", toolExecutionNotifications: notifications }],
        results,
        properties: { verdict, base, tree },
      },
    ],
  };
}
