import { isTestFlag } from "./awareness/names.js";
import { findTestDetection } from "./awareness/test-detection.js";
import { onNewCode, suspectAt } from "./syntax/new-code.js";
import { sourceOf } from "./syntax/source.js";

const message =
  "Product code asks whether it is under test, or reads the tests' data, so the tests may not see what users get. Remove that, and let the tests pass any difference in as a parameter.";

export const { each, conclude } = onNewCode((file, tools) => {
  const source = sourceOf(file, tools);
  if (!source?.hasProduct) return undefined;
  const conditions = source.rules.testOnlyConditions?.(source, isTestFlag) ?? [];
  const found = [...findTestDetection(source), ...conditions].filter(
    (node) => source.touches(node) && source.isProduct(node),
  );
  const nodes = new Map(found.map((node) => [node.id(), node])).values();
  return {
    suspects: [...nodes].map((node) => suspectAt(node, { code: "test_aware_code", severity: "review", message })),
  };
});
