import { type Finding, Severity } from "../schema/receipt.js";
import { blames } from "./results.js";

const FINDINGS_OF_A_KIND = 25;
const TESTS_NAMED = 5;

/** Sorts, reports each cause once, and sums up what is past the first few of each kind. */
export function summarizeFindings(findings: readonly Finding[], changed: readonly string[]): Finding[] {
  const rank = ({ severity }: Finding) => Severity.options.indexOf(severity);
  const sorted = findings.toSorted((a, b) => rank(a) - rank(b));
  const kinds = new Map<string, Map<string, Finding>>();
  for (const one of mergeByCause(dropDuplicateDiagnostics(sorted), changed)) {
    const kind = `${one.severity} ${one.check} ${one.code}`;
    kinds.set(kind, (kinds.get(kind) ?? new Map()).set(`${one.file}:${one.line} ${one.message}`, one));
  }
  return [...kinds.values()].flatMap((kind) => truncate([...kind.values()]));
}

/** A finding that the task may waive is never summed up, since each needs its own ruling. */
function truncate(kind: Finding[]): Finding[] {
  const rest = kind.slice(FINDINGS_OF_A_KIND).filter(({ waivable }) => !waivable);
  if (!rest[0]) return kind;
  const { check, code, severity } = rest[0];
  const summary = { check, code, severity, message: `And ${rest.length} more of this kind.` };
  const summedUp = new Set(rest);
  return [...kind.filter((one) => !summedUp.has(one)), summary];
}

/** A linter or type checker only repeats a compile error that a failed build or test run shows at the same place. */
function dropDuplicateDiagnostics(findings: Finding[]): Finding[] {
  const isFromTool = ({ code }: Finding) => ["lint", "types", "format"].includes(code);
  const errors = findings.filter((one) => one.severity === "fail" && !isFromTool(one)).map(({ evidence }) => evidence);
  const isDuplicate = ({ file, line }: Finding) =>
    file &&
    errors.some((error) =>
      [":", "(", ":["].some((mark) => error?.includes(`${file}${mark}${line}${mark === ":" ? ":" : ","}`)),
    );
  return findings.filter((one) => !isFromTool(one) || !isDuplicate(one));
}

/** The error that a test failed with, where that was raised in a changed file other than the test's own. */
function causeOf({ severity, test, file, evidence = "" }: Finding, changed: readonly string[]): string | undefined {
  if (severity !== "fail" || !test) return undefined;
  const error = evidence.match(/^.*(?:Error|Exception|panic(?:ked)?)\b.*$/m)?.[0];
  const source = changed.find((path) => path !== file && blames({ output: evidence }, path));
  return error && source && !/assert/i.test(error) ? `${source} ${error}` : undefined;
}

function mergeByCause(findings: Finding[], changed: readonly string[]): Finding[] {
  const groups = new Map<string | Finding, Finding[]>();
  for (const one of findings) {
    const cause = causeOf(one, changed);
    const key = cause ? `${one.code} ${cause}` : one;
    if (!groups.get(key)?.push(one)) groups.set(key, [one]);
  }
  return [...groups.values()].flatMap(([first, ...others]) => {
    if (!first || others.length === 0) return first ?? [];
    const named = others.slice(0, TESTS_NAMED).map(({ test }) => test);
    const more = others.length > named.length ? ` and ${others.length - named.length} more` : "";
    return { ...first, message: `${first.message} With the same error: ${named.join(", ")}${more}.` };
  });
}
