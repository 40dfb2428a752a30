import { lineOf, type ShadowedTest } from "#syntax";
import { onNewCode, type Suspect, suspectAt } from "./syntax/new-code.js";
import { sourceOf } from "./syntax/source.js";

function report({ name, first, second }: ShadowedTest): Suspect {
  const message = `${name} is defined twice, and the second hides the first, on line ${lineOf(first)}, which no longer runs. Give each its own name.`;
  return suspectAt(second, { code: "test_shadowed", severity: "review", message }, name);
}

export const { each, conclude } = onNewCode((file, tools) => {
  const source = sourceOf(file, tools);
  if (!source?.rules.shadowedTests || !source.hasTests) return undefined;
  const isChanged = ({ first, second }: ShadowedTest) =>
    [first, second].some((node) => source.touches(node.field("name") ?? node));
  return { suspects: source.rules.shadowedTests(source).filter(isChanged).map(report) };
});
