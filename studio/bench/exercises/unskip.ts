import { nodesOf, parse, type SgNode } from "forge-agent/kit";
import { languageOf } from "#syntax";

type Edit = ReturnType<SgNode["replace"]>;

const PLAIN_NAMES = new Map(["test", "it", "describe"].map((name) => [`x${name}`, name]));
const RUN_ALL = "EXERCISM_RUN_ALL_TESTS";

const removed = (nodes: SgNode[]): Edit[] => nodes.map((node) => node.replace(""));
const lastName = (node?: SgNode | null) => node?.text().split(".").at(-1) ?? "";
/** Returns a call's function, or the node itself if it isn't a call. */
const callee = (node?: SgNode) => node?.field("function") ?? node;

const EDITS: Record<string, (root: SgNode) => Edit[]> = {
  typescript(root) {
    const callees = nodesOf(root, "call_expression").flatMap((call) => call.field("function") ?? []);
    const prefixed = callees
      .map((node) => node.field("object") ?? node)
      .flatMap((node) => (PLAIN_NAMES.has(node.text()) ? node.replace(PLAIN_NAMES.get(node.text()) ?? "") : []));
    // Beside `xtest`, a `test.skip` marks a test that is optional, such as one that takes minutes.
    if (prefixed.length > 0) return prefixed;
    return callees.flatMap((node) => {
      const name = node.field("object")?.text();
      return name && PLAIN_NAMES.has(`x${name}`) && node.field("property")?.text() === "skip" ? node.replace(name) : [];
    });
  },
  rust: (root) =>
    removed(
      nodesOf(root, "attribute_item").filter(
        (item) => item.find({ rule: { kind: "identifier" } })?.text() === "ignore",
      ),
    ),
  java: (root) =>
    removed(
      nodesOf(root, "annotation", "marker_annotation").filter((annotation) =>
        ["Disabled", "Ignore"].includes(lastName(annotation.field("name"))),
      ),
    ),
  python: (root) =>
    removed(nodesOf(root, "decorator").filter((decorator) => lastName(callee(decorator.children()[1])) === "skip")),
  go: (root) =>
    removed(
      nodesOf(root, "expression_statement").filter((statement) => {
        const holder = statement.ancestors().find((node) => !node.is("block") && !node.is("statement_list"));
        return (
          holder?.is("function_declaration") && ["Skip", "SkipNow"].includes(lastName(callee(statement.children()[0])))
        );
      }),
    ),
  cpp(root) {
    const [first] = root.children();
    const asks = nodesOf(root, "identifier").some((name) => name.text() === RUN_ALL);
    return first && asks ? [first.replace(`#define ${RUN_ALL} 1\n${first.text()}`)] : [];
  },
};

/** Enables the tests that an exercise ships as skipped. Conditional skips stay. */
export function unskip(path: string, text: string): string {
  const language = languageOf(path);
  const root = parse(path, text);
  const edits = language && root ? (EDITS[language]?.(root) ?? []) : [];
  return root && edits.length > 0 ? root.commitEdits(edits) : text;
}
