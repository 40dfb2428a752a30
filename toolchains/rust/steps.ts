import type { FileChange } from "forge-agent";
import { nodesOf, parse, sourceSteps } from "forge-agent/kit";
import { lineAt, type SourceSteps } from "#kit";
import { attributesOf, inlineTests, isTestCode, itemsOf, shadowsAssertion } from "./inline.js";
import { roleOf } from "./project.js";

const common = sourceSteps(new URL("./dialect.js", import.meta.url).href);

/** The test code in a file that tests in other files may use: helpers, and macros that take a standard one's place. */
function sharedIn(path: string, text: string | null): string {
  const root = parse(path, text ?? "");
  return itemsOf(root ?? null)
    .filter((item) => isTestCode(item) || roleOf(path) === "test")
    .filter(
      (item) =>
        shadowsAssertion(item.node) ||
        attributesOf(item).includes("macro_use") ||
        item.node.is("impl_item") ||
        nodesOf(item.node, "visibility_modifier").length > 0,
    )
    .map(({ node }) => node.text())
    .join("\n");
}

function gainsTests({ path, after, changedLines }: FileChange): boolean {
  const blocks = roleOf(path) === "code" ? inlineTests(parse(path, after ?? "") ?? null) : [];
  return blocks.some(({ start, end }) => end > start && changedLines.includes(lineAt(after ?? "", start)));
}

/** The kit's steps, with what Rust adds: tests and examples that live among the product's code. */
export const steps: SourceSteps = {
  ...common,
  async successors(change, gone, added, reading) {
    const found = await common.successors(change, gone, added, reading);
    // An example moves with its item. The original tests show whether it still demands the same.
    const itemOf = (id: string) => (id.includes("/doc::") ? id.slice(id.lastIndexOf("::")) : undefined);
    for (const { id } of gone.filter((test) => !found[test.id] && itemOf(test.id))) {
      const successor = added.find((test) => itemOf(test.id) === itemOf(id) && !Object.values(found).includes(test.id));
      if (successor) found[id] = successor.id;
    }
    return found;
  },
  async originalTests(change, keeps, reading) {
    const overlay = await common.originalTests(change, keeps, reading);
    const changesSharedCode = ({ path, before, after }: FileChange) =>
      path.endsWith(".rs") && sharedIn(path, before) !== sharedIn(path, after);
    return overlay?.only && change.files.some(changesSharedCode) ? { ...overlay, only: undefined } : overlay;
  },
  async testsOnBase(change, reading) {
    const overlay = await common.testsOnBase(change, reading);
    const hasOwn =
      change.files.some(({ path }) => roleOf(path) === "test") ||
      Object.keys(overlay?.edits ?? {}).some((path) => path.endsWith(".rs"));
    if (overlay && hasOwn) return overlay;
    // The tests of a new module, and the examples of a new item, have no place in the base: there is nothing to run.
    const restore = change.files.map(({ path }) => path);
    return change.files.some(gainsTests) ? { restore, only: { files: [] } } : undefined;
  },
};
