import { fieldText, namedChildren, nodesOf, stringValue } from "forge-agent/kit";

/** @type {import("forge-agent/kit").GraphAdapter} */
export default {
  declarations: { function_definition: "function" },
  bodies: ["function_definition"],
  readSymbol(node) {
    const name = fieldText(node, "name");
    return { name, exported: !name.startsWith("_") };
  },
  imports: (root) =>
    nodesOf(root, "call")
      .filter((call) => fieldText(call, "function") === "load")
      .map((call) => ({ from: stringValue(namedChildren(call.field("arguments"))[0]) ?? "" })),

  // `load("shop/cart.star", "total")` names a file by its path in the project.
  createResolver:
    async (outlines) =>
    (_path, { imports }) => {
      const uses = imports.map(({ from }) => from).filter((path) => outlines.has(path));
      return { uses, hasUnresolvedImport: uses.length < imports.length };
    },
};
