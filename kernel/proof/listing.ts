import { type Finding, Severity } from "../schema/receipt.js";

const FINDINGS_OF_A_KIND = 25;

/** Sorts, drops repeats, and sums up what is past the first few of each kind. */
export function worstFirst(findings: readonly Finding[]): Finding[] {
  const rank = ({ severity }: Finding) => Severity.options.indexOf(severity);
  const kinds = new Map<string, Map<string, Finding>>();
  for (const one of findings.toSorted((a, b) => rank(a) - rank(b))) {
    const kind = `${one.severity} ${one.check} ${one.code}`;
    kinds.set(kind, (kinds.get(kind) ?? new Map()).set(`${one.file}:${one.line} ${one.message}`, one));
  }
  return [...kinds.values()].flatMap((kind) => {
    const shown = [...kind.values()];
    const rest = shown.splice(FINDINGS_OF_A_KIND);
    if (!rest[0]) return shown;
    const { check, code, severity } = rest[0];
    return [...shown, { check, code, severity, message: `And ${rest.length} more of this kind.` }];
  });
}
