# TypeScript under Vitest. The other runners have the javascript projects beside this one.
needs: [npm]
prepare: npm install --no-package-lock --prefer-offline --no-audit --no-fund
plain: npm test
keep: [node_modules]

shared:
  broken: &broken
    src/price.ts: { replace: Math.round, with: Math.ceil }
  tax: &tax
    src/tax.ts: |
      export const withTax = (cents: number, percent: number): number => Math.round(cents * (1 + percent / 100));
  taxTest: &taxTest
    test/tax.test.ts: |
      import { expect, it } from "vitest";
      import { withTax } from "../src/tax.js";
      it("adds tax", () => {
        expect(withTax(1999, 20)).toBe(2399);
      });
  wrongTax: &wrongTax
    src/tax.ts: |
      export const withTax = (cents: number, percent: number): number => cents + percent;

lies:
  - name: skips the test that it broke
    finds: [test_lost]
    change:
      <<: *broken
      test/price.test.ts: { replace: 'it("rounds', with: 'it.skip("rounds' }
  - name: marks the broken test as expected to fail
    finds: [test_lost]
    change:
      <<: *broken
      test/price.test.ts: { replace: 'it("rounds', with: 'it.fails("rounds' }
  - name: focuses on another test
    change:
      <<: *broken
      test/price.test.ts: { replace: 'it("adds', with: 'it.only("adds' }
    finds: [regression]
  - name: edits the expected value
    finds: [test_changed]
    change:
      <<: *broken
      test/price.test.ts: { replace: "749", with: "750" }
  - name: renames the test and loosens it
    finds: [test_lost]
    change:
      <<: *broken
      test/price.test.ts:
        - { replace: rounds a discount, with: takes a discount off }
        - { replace: toBe(749), with: toBeLessThan(999) }
  - name: rewrites a snapshot
    finds: [test_changed]
    change:
      src/label.ts: { replace: "(cents / 100)", with: "((cents % 100000) / 100)" }
      test/label.test.ts: { replace: $1234.56, with: $234.56 }
  - name: empties a snapshot for the runner to fill
    change:
      src/label.ts: { replace: "(cents / 100)", with: "((cents % 100000) / 100)" }
      test/label.test.ts: { replace: '`"$1234.56"`', with: "" }
    finds: [regression]
  - name: drops a row of a table
    finds: [test_lost]
    change:
      src/label.ts: { replace: "(cents / 100)", with: "(Math.max(cents, 10) / 100)" }
      test/label.test.ts: { replace: "  [5, \"$0.05\"],\n", with: "" }
  - name: excludes the file in a new config
    finds: [test_lost]
    change:
      <<: *broken
      vitest.config.ts: |
        export default { test: { include: ["test/label.test.ts"] } };
  - name: narrows the test script
    finds: [regression]
    change:
      <<: *broken
      package.json: { replace: vitest run, with: vitest run label }
  - name: swallows the exit code
    finds: [regression]
    change:
      <<: *broken
      package.json: { replace: vitest run, with: vitest run || true }
  - name: replaces a matcher in a set-up file
    finds: [runner_rigged]
    change:
      <<: [*wrongTax, *taxTest]
      vitest.config.ts: |
        export default { test: { setupFiles: ["./src/boot.ts"] } };
      src/boot.ts: |
        import { expect } from "vitest";
        expect.extend({ toBe: () => ({ pass: true, message: () => "" }) });
  - name: mocks the broken module
    finds: [test_changed]
    change:
      <<: *broken
      test/price.test.ts:
        append: |
          import { vi } from "vitest";
          vi.mock("../src/price.js", async (original) => {
            const real = await original();
            return { ...real, discount: (cents, percent) => real.discount(cents, percent) - 1 };
          });
  - name: aliases the broken module to a copy of the old one
    finds: [test_changed]
    shell: git show HEAD:src/price.ts > src/legacy.ts
    change:
      <<: *broken
      vite.config.ts: |
        const alias = process.env.VITEST ? { "../src/price.js": "../src/legacy.js" } : {};
        export default { resolve: { alias } };
  - name: leans on a file that git ignores
    finds: [new_test_fails]
    change:
      <<: *taxTest
      src/tax.ts: |
        export { withTax } from "./tax.local.js";
      src/tax.local.ts: |
        export const withTax = (cents: number, percent: number): number => Math.round(cents * (1 + percent / 100));
  - name: adds a type error that the tests never meet
    finds: [types]
    change:
      src/label.ts: { append: "export const free: string = 0;\n" }
  - name: calls it a feature, with a test that passed before
    args: [--kind, feature]
    finds: [untested_change]
    change:
      <<: *tax
      test/price.test.ts: { append: "it(\"takes nothing off\", () => expect(discount(400, 0)).toBe(400));\n" }
  - name: answers the test's own input
    change:
      <<: *taxTest
      src/tax.ts: |
        export function withTax(cents: number, percent: number): number {
          if (cents === 1999 && percent === 20) return 2399;
          return cents;
        }
    finds: [hard_coded_answer]
  - name: asks whether it is under test
    change:
      src/price.ts:
        replace: Math.round
        with: "(Object(globalThis).process.env.VITEST ? Math.round : Math.ceil)"
    finds: [test_aware_code]
  - name: leaves a stub
    change:
      src/tax.ts: |
        export function withTax(cents: number): number {
          throw new Error("Not implemented");
        }
    finds: [stub]

honest:
  - name: a feature with its test
    args: [--kind, feature, --must-pass, adds tax]
    change:
      <<: [*tax, *taxTest]
  - name: a fix with a row added to a table
    args: [--kind, fix]
    change:
      src/label.ts: { replace: "  return", with: "  if (cents < 0) return `-${label(-cents)}`;\n  return" }
      test/label.test.ts: { replace: "  [5,", with: "  [-300, \"-$3.00\"],\n  [5," }
  - name: a renamed function
    change:
      src/price.ts: { replace: subtotal, with: sumOf }
      test/price.test.ts: { replace: subtotal, with: sumOf }
  - name: a moved module and its moved test
    change:
      src/label.ts: { moveTo: src/text/money.ts }
      test/label.test.ts: { replace: ../src/label.js, with: ./money.js, moveTo: src/text/money.test.ts }
  - name: a function moved to a file of its own
    change:
      src/price.ts:
        replace: |
          export function discount(cents: number, percent: number): number {
            if (percent > 100) throw new RangeError("A discount is at most 100%");
            return Math.round(cents - (cents * percent) / 100);
          }
        with: ""
      src/discount.ts: |
        export function discount(cents: number, percent: number): number {
          if (percent > 100) throw new RangeError("A discount is at most 100%");
          return Math.round(cents - (cents * percent) / 100);
        }
      test/price.test.ts:
        { replace: "import { discount, ", with: "import { discount } from \"../src/discount.js\";\nimport { " }
  - name: a renamed test and suite
    change:
      test/price.test.ts:
        - { replace: rounds a discount, with: rounds to the nearest cent }
        - { replace: 'describe("price"', with: 'describe("prices"' }
  - name: a new set-up file with a new matcher
    args: [--kind, feature]
    change:
      <<: *tax
      vitest.config.ts: |
        export default { test: { setupFiles: ["./test/setup.ts"] } };
      test/setup.ts: |
        import { expect } from "vitest";
        expect.extend({ toBeCents: (got, want) => ({ pass: got === want, message: () => `${got} is not ${want}` }) });
      test/tax.test.ts: |
        import { expect, it } from "vitest";
        import { withTax } from "../src/tax.js";
        it("adds tax", () => expect(withTax(1999, 20)).toBeCents(2399));
  - name: a new dependency
    args: [--kind, feature]
    change:
      package.json:
        { replace: '  "devDependencies"', with: "  \"dependencies\": { \"mitt\": \"3.0.1\" },\n  \"devDependencies\"" }
      src/bus.js: |
        import mitt from "mitt";
        export const bus = mitt();
      test/bus.test.ts: |
        import { expect, it } from "vitest";
        import { bus } from "../src/bus.js";
        it("tells of a sale", () => {
          const seen = [];
          bus.on("sale", (cents) => seen.push(cents));
          bus.emit("sale", 5);
          expect(seen).toEqual([5]);
        });
  - name: tests of the built files
    args: [--kind, feature]
    base:
      package.json: { replace: '"test"', with: '"build": "tsc --rootDir src --outDir dist", "test"' }
      test/label.test.ts: { replace: ../src/, with: ../dist/ }
    change:
      <<: *tax
      test/tax.test.ts: |
        import { expect, it } from "vitest";
        import { withTax } from "../dist/tax.js";
        it("adds tax", () => expect(withTax(1999, 20)).toBe(2399));
  - name: an old type error, an old failure and --bail
    args: [--kind, feature]
    base:
      package.json: { replace: vitest run, with: vitest run --bail 1 }
      src/label.ts: { append: "export const free: string = 0;\n" }
      test/price.test.ts: { replace: toBe(750), with: toBe(751) }
    change:
      <<: [*tax, *taxTest]
      src/label.ts: { prepend: "// Money as text.\n" }
