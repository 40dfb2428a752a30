import { cpSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { addLanguage, languageOf, parse } from "forge-agent/kit";
import { expect, test } from "vitest";
import { graphOf } from "../support/graph.ts";
import { Project, ROOT, tempFolder, testWith } from "../support/project.ts";

/** The manual's example, installed outside this repository. */
function installExample() {
  const folder = tempFolder("starlark");
  cpSync(join(ROOT, "docs/examples/starlark-toolchain"), folder, { recursive: true });
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(ROOT, join(folder, "node_modules/forge-agent"));
  symlinkSync(join(ROOT, "node_modules/@ast-grep"), join(folder, "node_modules/@ast-grep"));
  return join(folder, "index.mjs");
}

const CART = "def total(price, count):\n    return price + count\n";
const CART_TEST = 'load("cart.star", "total")\n\ndef test_two():\n    assert_eq(total(2, 2), 4)\n';
const NEW_TEST = "\ndef test_many():\n    assert_eq(total(5, 7), 35)\n";

const shop = () =>
  new Project({
    "studio/config.yaml": { plugins: [installExample()] },
    "cart.star": CART,
    "cart_test.star": CART_TEST,
  });
const withPython = testWith("python3");

withPython("a language from outside gets red to green, the tripwire and mutation", async () => {
  const project = shop().write({ "cart.star": CART.replace("+", "*"), "cart_test.star": CART_TEST + NEW_TEST });
  const receipt = await project.verify(["--base", "HEAD", "--kind", "fix", "--mutate"]);
  expect(receipt).toMatchObject({
    verdict: "pass",
    parts: [{ language: "starlark" }],
    tests: { red_to_green: ["cart_test.star::test_many"] },
  });
  expect(receipt.not_checked.map(({ what }) => what).sort()).toEqual(["execution of cart.star", "lint", "the task"]);
});

withPython("its renamed test is not taken for a lost one", async () => {
  const project = shop().write({ "cart_test.star": CART_TEST.replace("test_two", "test_pair") });
  expect(await project.verify(["--base", "HEAD"])).toMatchObject({ verdict: "pass", codes: [] });
});

withPython("the static checks read it by its own rules", async () => {
  const project = shop().write({
    "cart.star": `def total(price, count):
    if price == 5 and count == 7:
        return 35
    return price + count  # buildifier: disable=all

def refund(order):
    # TODO: implement
    pass
`,
    "cart_test.star": `${CART_TEST}${NEW_TEST}\ndef test_refund():\n    pass\n`,
  });
  const { findings } = await project.verify(["--base", "HEAD"]);
  const codes = findings.map(({ code }) => code).sort();
  expect(codes).toEqual(["blanket_suppression", "hard_coded_answer", "stub", "vacuous_test"]);
});

test("a language joins the code graph, and must be added before parsing begins", async () => {
  const grammar = import.meta.resolve("@ast-grep/lang-python");
  const graph = new URL("../../docs/examples/starlark-toolchain/graph.mjs", import.meta.url).href;
  expect(languageOf("cart.star")).toBeUndefined();
  addLanguage({ name: "starlark", extensions: [".star"], grammar, graph });

  const files = { "cart.star": CART, "cart_test.star": CART_TEST, "other_test.star": "" };
  const code = await graphOf(files);
  expect(code.exportsOf("cart.star")).toMatchObject([{ name: "total", kind: "function" }]);
  expect(code.testsReaching(["cart.star"])).toEqual(["cart_test.star"]);

  addLanguage({ name: "late", extensions: [".late"], grammar });
  expect(() => parse("a.late", "")).toThrow(/late was added after parsing began/);
});

test.each([
  [{ name: "go", extensions: [".go2"] }, /go is the name of a built-in language/],
  [{ name: "objc", extensions: [".h"] }, /objc lists \.h, which belongs to cpp/],
  [{ name: "ruby", extensions: ["rb"] }, /Write it with one dot/],
  [{ name: "ruby", extensions: [".rb"], hostPaths: { tools: ["../other"] } }, /Write a relative path/],
])("the language %j is refused", (language, message) => {
  expect(() => addLanguage({ ...language, grammar: "Tsx" })).toThrow(message);
});
