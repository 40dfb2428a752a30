import { findJsonValues } from "#shared";

/**
 * What a reply decides, ignoring its wording: the tools called, or a structured answer's verdict. Undefined for
 * prose.
 */
export function describeDecision(
  reply: { text: string; calls: { name: string }[] },
  hasTools: boolean,
): string | undefined {
  if (reply.calls.length > 0) return `calls ${[...new Set(reply.calls.map(({ name }) => name))].sort().join(", ")}`;
  const verdicts = findJsonValues(reply.text).map((answer) =>
    Object.entries(answer ?? {})
      .flatMap(([key, value]) => {
        if (key === "subtasks" && Array.isArray(value)) return `subtasks: ${value.length}`;
        return typeof value === "boolean" || key === "action" ? `${key}: ${value}` : [];
      })
      .sort()
      .join(", "),
  );
  return verdicts.findLast(Boolean) ?? (hasTools ? "ends its turn" : undefined);
}
