import { expect, test } from "vitest";
import { namedFiles } from "../../../dist/plugins/context/named-files.js";
import { graphOf } from "../../support/graph.ts";
import { SHOP } from "./shop.ts";

test.each([
  ["Round in ./shop/tax.py.", "", ["shop/tax.py"]],
  ["Round", "See invoice.py", ["shop/invoice.py"]],
  ["Make add_tax round", "", ["shop/tax.py"]],
  ["Round the invoice total", "As `add_tax` does", ["shop/invoice.py"]],
  ["Send a receipt with the total", "", []],
  ["Make `helper` faster in util.py", "", []],
])("%j, %j names %j", async (title, description, files) => {
  const twice = { "a/util.py": "def helper(): pass\n", "b/util.py": "def helper(): pass\n" };
  expect(namedFiles(await graphOf({ ...SHOP, ...twice }), title, description)).toEqual(files);
});
