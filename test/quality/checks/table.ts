import { testCheck } from "forge-agent/testing";
import { test } from "vitest";

export const moduleOf = (name) => new URL(`../../../dist/quality/checks/${name}.js`, import.meta.url);

/** Cases by name, each `[after]` or `[after, before]`. `finds` maps what a case must get, such as "fail stub", to its cases. */
export function table(name, { valid, finds }, options = undefined) {
  const casesOf = (cases) => Object.entries(cases).map(([name, [after, before]]) => ({ name, after, before, options }));
  const invalid = Object.entries(finds).flatMap(([finding, cases]) => {
    const [severity, code] = finding.split(" ");
    return casesOf(cases).map((one) => ({ ...one, findings: [{ severity, code }] }));
  });
  testCheck(test, moduleOf(name), { valid: casesOf(valid), invalid });
}

const file = (path) => (text) => ({ [path]: `${text}\n` });
export const py = file("shop/cart.py");
export const ts = file("src/cart.ts");
export const go = (text) => file("cart.go")(`package cart\n${text}`);
export const rs = file("src/lib.rs");
export const java = (text) => file("src/main/java/Cart.java")(`class Cart {\n${text}\n}`);
export const cpp = file("src/cart.cpp");
export const pyTest = file("tests/test_cart.py");
export const tsTest = file("test/cart.test.ts");
export const goTest = (text) => file("cart_test.go")(`package cart\n${text}`);
export const rsTest = file("tests/cart.rs");
export const javaTest = (text) => file("src/test/java/CartTest.java")(`class CartTest {\n${text}\n}`);
export const cppTest = file("tests/cart_test.cpp");
