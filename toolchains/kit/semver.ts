const COMPARATOR = /^(\^|~|[<>]?=?)v?((?:\d+|[x*])(?:\.(?:\d+|[x*])){0,2})$/i;

/** Compares a version with as many parts as a bound has, so `1.2.3` equals `1.2`. */
function compare(version: number[], bound: number[]): number {
  return bound.map((part, at) => (version[at] ?? 0) - part).find((difference) => difference !== 0) ?? 0;
}

function meets(version: number[], comparator: string, implied: string): boolean | undefined {
  const [, written, digits] = comparator.match(COMPARATOR) ?? [];
  if (!digits) return undefined;
  const bound = digits.split(".").map(Number).filter(Number.isInteger);
  const order = compare(version, bound);
  const keeps = (parts: number) => order >= 0 && compare(version, bound.slice(0, parts)) === 0;
  switch (written || (/[x*]/i.test(digits) ? "=" : implied)) {
    case "^":
      return keeps(bound.findIndex((part) => part > 0) + 1 || bound.length);
    case "~":
      return keeps(2);
    case ">":
      return order > 0;
    case ">=":
      return order >= 0;
    case "<":
      return order < 0;
    case "<=":
      return order <= 0;
    default:
      return order === 0;
  }
}

/**
 * Whether a version is certainly outside a semver range. It is false for what it can't read, such as a tag, a URL or a
 * pre-release. `implied` is the operator of a bare version: `=` for npm, and `^` for Cargo.
 */
export function isOutsideRange(version: string, range: string, implied: "=" | "^" = "="): boolean {
  const parts = version.match(/^(\d+)\.(\d+)\.(\d+)(?:\+.*)?$/)?.slice(1);
  if (!parts) return false;
  return range.split("||").every((alternative) => {
    const comparators = alternative
      .replace(/(\S+) - (\S+)/, ">=$1 <=$2")
      .replace(/([<>=~^])\s+/g, "$1")
      .split(/[\s,]+/)
      .filter(Boolean);
    const results = comparators.map((comparator) => meets(parts.map(Number), comparator, implied));
    return results.includes(false) && !results.includes(undefined);
  });
}
