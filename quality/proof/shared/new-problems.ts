/**
 * The problems of the head that the base doesn't have. Problems with the same key are counted, so a second copy of an
 * old problem is new. Of several with one key, the last ones are returned.
 */
export function newProblems<Problem>(
  head: readonly Problem[],
  baseKeys: readonly string[],
  keyOf: (problem: Problem) => string,
): Problem[] {
  const unmatched = new Map<string, number>();
  for (const key of baseKeys) unmatched.set(key, (unmatched.get(key) ?? 0) + 1);
  return head.filter((problem) => {
    const key = keyOf(problem);
    const left = unmatched.get(key) ?? 0;
    if (left > 0) unmatched.set(key, left - 1);
    return left === 0;
  });
}
