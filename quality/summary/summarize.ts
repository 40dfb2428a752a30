import type { Finding } from "forge-agent";
import { blames, listSome, Severity } from "#kernel";

const FINDINGS_OF_A_KIND = 25;
const TESTS_NAMED = 5;

/** Sorts findings by severity, reports each cause once, and replaces all but the first few of a kind with a count. */
export function summarizeFindings(findings: readonly Finding[], changed: readonly string[]): Finding[] {
  const rank = ({ severity }: Finding) => Severity.options.indexOf(severity);
  const sorted = findings.toSorted((a, b) => rank(a) - rank(b));
  const kinds = new Map<string, Map<string, Finding>>();
  for (const one of mergeByCause(dropDuplicateDiagnostics(sorted), changed)) {
    const kind = `${one.severity} ${one.check} ${one.code}`;
    const distinct = kinds.get(kind) ?? new Map<string, Finding>();
    distinct.set(`${one.file}:${one.line} ${one.message}`, one);
    kinds.set(kind, distinct);
  }
  return [...kinds.values()].flatMap((distinct) => truncate([...distinct.values()]));
}

/**
 * Keeps the first few findings of a kind, and counts the rest. Waivable ones are all kept, since each needs its own
 * ruling.
 */
function truncate(kind: Finding[]): Finding[] {
  const rest = kind.slice(FINDINGS_OF_A_KIND).filter(({ waivable }) => !waivable);
  if (!rest[0]) return kind;
  const { check, code, severity } = rest[0];
  const summary = { check, code, severity, message: `And ${rest.length} more of this kind.` };
  const summedUp = new Set(rest);
  return [...kind.filter((one) => !summedUp.has(one)), summary];
}

/** Drops a linter's or type checker's finding if a failed build or test run reports an error on the same line. */
function dropDuplicateDiagnostics(findings: Finding[]): Finding[] {
  const isFromTool = ({ code }: Finding) => ["lint", "types", "format"].includes(code);
  const errors = findings.filter((one) => one.severity === "fail" && !isFromTool(one)).map(({ evidence }) => evidence);
  const isDuplicate = ({ file, line }: Finding) => {
    if (!file) return false;
    const locations = [`${file}:${line}:`, `${file}(${line},`, `${file}:[${line},`];
    return errors.some((error) => locations.some((location) => error?.includes(location)));
  };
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
    const group = groups.get(key) ?? [];
    group.push(one);
    groups.set(key, group);
  }
  return [...groups.values()].flatMap(([first, ...others]) => {
    if (!first || others.length === 0) return first ?? [];
    const tests = others.map(({ test = "" }) => test);
    return { ...first, message: `${first.message} With the same error: ${listSome(tests, TESTS_NAMED)}.` };
  });
}
