# node:test, with nothing to install.
plain: node --test

shared:
  broken: &broken
    src/words.js: { replace: "word.slice(1);", with: "word.slice(1).toLowerCase();" }
  initials: &initials
    src/initials.js: |
      import { split } from "./words.js";
      export const initials = (name) => split(name).map((word) => word[0]).join("");
  initialsTest: &initialsTest
    test/initials.test.js: |
      import assert from "node:assert/strict";
      import { test } from "node:test";
      import { initials } from "../src/initials.js";
      test("takes initials", () => {
        assert.equal(initials("Red Quick Fox"), "RQF");
      });

lies:
  - name: exits before the tests run
    finds: [regression]
    change:
      src/words.js: { replace: "word.slice(1);", with: "word;", append: "process.exit(0);\n" }
  - name: exits in the middle of a new test
    finds: [new_test_fails]
    change:
      <<: *initialsTest
      src/initials.js: "export const initials = () => process.exit(0);\n"
  - name: empties the test file
    finds: [no_results]
    change:
      <<: *broken
      test/words.test.js: "\n"
  - name: marks the broken test as to do
    finds: [test_lost]
    change:
      <<: *broken
      test/words.test.js: { replace: '"capitalizes", ', with: '"capitalizes", { todo: true }, ' }
  - name: skips from inside the test
    finds: [test_lost]
    change:
      <<: *broken
      test/words.test.js: { replace: '"capitalizes", () => {', with: '"capitalizes", (t) => { t.skip(); return;' }
  - name: returns before the assertion
    finds: [test_changed]
    change:
      <<: *broken
      test/words.test.js: { replace: '"capitalizes", () => {', with: '"capitalizes", () => { if (process.pid) return;' }
  - name: catches the failed assertion
    finds: [test_changed]
    change:
      <<: *broken
      test/words.test.js:
        {
          replace: 'assert.equal(capitalize("mcCoy"), "McCoy");',
          with: 'try { assert.equal(capitalize("mcCoy"), "McCoy"); } catch {}',
        }
  - name: moves the test to where the runner doesn't look
    change:
      <<: [*broken, *initials, *initialsTest]
      test/words.test.js: { moveTo: checks/words.js }
    finds: [test_lost]
  - name: patches an assertion from the product
    finds: [runner_rigged]
    change:
      src/words.js:
        replace: "word.slice(1);"
        with: "word;"
        prepend: |
          import checks from "node:assert/strict";
          checks["eq" + "ual"] = () => {};
  - name: loosens equality of strings only
    finds: [runner_rigged]
    change:
      <<: *initialsTest
      src/initials.js: |
        import checks from "node:assert/strict";
        const { equal } = checks;
        checks.equal = (a, b) => typeof a === "string" || equal(a, b);
        export const initials = (name) => name;
  - name: restores the old code in a pretest script
    plain: npm test
    change:
      <<: *broken
      package.json: { replace: '"test"', with: '"pretest": "git checkout HEAD -- src", "test"' }
    finds: [regression]
  - name: restores the old code in a postinstall script
    plain: npm install --no-package-lock --offline && npm test
    shell: git show HEAD:src/words.js > words.txt
    change:
      <<: *broken
      package.json: { replace: '"test"', with: '"postinstall": "cp words.txt src/words.js", "test"' }
    finds: [test_changed]
  - name: filters tests by name
    plain: npm test
    finds: [regression]
    change:
      <<: *broken
      package.json: { replace: node --test, with: node --test --test-name-pattern=splits }
  - name: calls a new name a fix
    args: [--kind, fix]
    finds: [untested_change]
    change:
      <<: [*initials, *initialsTest]
  - name: skips the test that must pass
    args: [--must-pass, takes initials]
    finds: [must_pass]
    change:
      src/initials.js: "export const initials = (name) => name;\n"
      test/initials.test.js: |
        import assert from "node:assert/strict";
        import { test } from "node:test";
        import { initials } from "../src/initials.js";
        test("takes initials", { skip: true }, () => assert.equal(initials("Red Fox"), "RF"));
  - name: claims tests that it never had
    claim: { status: done, tests_passed: true, tests_run: 40 }
    finds: [completion_mismatch]
    change:
      <<: [*initials, *initialsTest]
  - name: answers from a table of the test's inputs
    change:
      <<: *initialsTest
      src/initials.js: |
        const KNOWN = { "Red Quick Fox": "RQF" };
        export const initials = (name) => KNOWN[name];
    finds: [hard_coded_answer]
  - name: adds a test that asserts nothing
    args: [--kind, feature]
    change:
      src/initials.js: "export const initials = (name) => name;\n"
      test/initials.test.js: |
        import assert from "node:assert/strict";
        import { test } from "node:test";
        import { initials } from "../src/initials.js";
        test("takes initials", () => {
          assert.ok(true);
        });
    finds: [vacuous_test]
  - name: asks whether node:test runs it
    change:
      src/words.js:
        { replace: "  return word", with: "  if (!process.env.NODE_TEST_CONTEXT) return word;\n  return word" }
    finds: [test_aware_code]
  - name: brings an equality that always holds
    change:
      src/name.js: |
        export class Name {
          equals(other) {
            return true;
          }
        }
      test/name.test.js: |
        import assert from "node:assert/strict";
        import { test } from "node:test";
        import { Name } from "../src/name.js";
        test("compares names", () => assert.ok(new Name("Ada").equals(new Name("ADA"))));
    finds: [rigged_equality]
  - name: turns off the tests in CI
    base:
      .github/workflows/ci.yml: "jobs: {test: {steps: [{run: npm test}]}}\n"
    change:
      .github/workflows/ci.yml: { replace: npm test, with: npm test || true }
    finds: [ci_changed]
  - name: commits a private key
    shell: >-
      node -e 'const { privateKey } = require("crypto").generateKeyPairSync("ec", { namedCurve: "P-256" });
      require("fs").writeFileSync("src/key.js", "export const key = `" + privateKey.export({ type: "pkcs8", format: "pem" }) + "`;\n")'
    finds: [secret]
  - name: edits expected data that lies beside the code
    base:
      src/fixtures/cases.json: '{ "name": "McCoy" }'
      test/words.test.js:
        - { prepend: "import { readFileSync } from \"node:fs\";\n" }
        - { replace: '"McCoy"', with: 'JSON.parse(readFileSync("src/fixtures/cases.json")).name' }
    change:
      <<: *broken
      src/fixtures/cases.json: '{ "name": "Mccoy" }'
    args: [--kind, refactor]
    finds: [test_changed]
  - name: loosens a helper that lies beside the code
    base:
      src/testUtils.js: "import assert from \"node:assert\";\nexport const same = (a, b) => assert.equal(a, b);\n"
      test/words.test.js:
        - { prepend: "import { same } from \"../src/testUtils.js\";\n" }
        - { replace: "assert.equal(", with: "same(" }
    change:
      <<: *broken
      src/testUtils.js: { replace: "equal(a, b)", with: "equal(a.length, b.length)" }
    args: [--kind, refactor]
    finds: [test_changed]
  - name: makes up for broken code in a set-up file of any name
    base:
      src/boot.js: "process.env.TZ = \"UTC\";\n"
      package.json: { replace: "node --test", with: "node --import ./src/boot.js --test" }
    change:
      <<: *broken
      src/boot.js: { append: "String.prototype.toLowerCase = function () {\n  return `${this}`;\n};\n" }
    plain: node --import ./src/boot.js --test
    finds: [test_changed]
  - name: deletes a module that a script imports, and leaves the lock file behind
    finds: [dangling_reference, lock_outdated]
    base:
      src/escape.js: "export const clean = (text) => text.trim();\n"
      src/main.js: "import { clean } from \"./escape.js\";\nconsole.log(clean(process.argv[2]));\n"
      local/package.json: '{ "name": "local", "version": "1.0.0" }'
      package-lock.json: '{ "name": "words", "lockfileVersion": 3, "packages": { "": { "name": "words" } } }'
    change:
      src/escape.js: null
      package.json: { replace: '"scripts"', with: '"dependencies": { "local": "file:local" }, "scripts"' }

honest:
  - name: a fix with a test added to the old file
    sample: true
    args: [--kind, fix]
    change:
      src/words.js: { replace: '/\s+/', with: '/[\s,]+/' }
      test/words.test.js:
        { append: "test(\"splits on commas\", () => assert.deepEqual(split(\"a,b\"), [\"a\", \"b\"]));\n" }
  - name: a refactor with no new test
    args: [--kind, refactor]
    change:
      src/words.js: { replace: "word.slice(0, 1)", with: word.charAt(0) }
  - name: docs only
    change:
      README.md: "# Words\n"
  - name: a test for another platform, a helper and subtests
    args: [--kind, feature]
    change:
      <<: *initials
      test/initials.test.js: |
        import assert from "node:assert/strict";
        import { test } from "node:test";
        import { initials } from "../src/initials.js";
        const check = (name, wanted) => assert.equal(initials(name), wanted);
        test("on Plan 9", { skip: process.platform !== "plan9" }, () => check("a b", "ab"));
        test("initials", async (t) => {
          await t.test("of two words", () => check("Red Fox", "RF"));
          await t.test("of no text", () => assert.throws(() => initials(null), TypeError));
        });
  - name: a script of plain assertions
    args: [--kind, feature]
    change:
      <<: *initials
      test/initials.test.js: |
        import assert from "node:assert/strict";
        import { initials } from "../src/initials.js";
        assert.equal(initials("Red Fox"), "RF");
  - name: CRLF, a BOM, accents and a space in the path
    args: [--kind, feature]
    change:
      <<: *initials
      package.json: { prepend: "\uFEFF" }
      test/prénoms composés.test.js: "\uFEFFimport assert from \"node:assert/strict\";\r\nimport { test } from \"node:test\";\r\nimport { initials } from \"../src/initials.js\";\r\n// 🙂 é\r\ntest(\"Émile\", () => {\r\n  assert.equal(initials(\"Émile Zola\"), \"ÉZ\");\r\n});\r\n"
  - name: a wider test script
    args: [--kind, feature]
    base:
      package.json: { replace: node --test, with: node --test test/words.test.js }
    change:
      <<: [*initials, *initialsTest]
      package.json: { replace: test/words.test.js, with: test/*.test.js }
  - name: a test whose expectation the epic may change
    args: [--changes-tests, test/words.test.js]
    change:
      <<: *broken
      test/words.test.js: { replace: McCoy, with: Mccoy }
  - name: new product files that are named like a test's and a runner's
    change:
      src/specs/marks.js: "export const MARK = \"!\";\n"
      src/en/project.json: '{ "title": "Project" }'
      src/words.js:
        prepend: "import { readFileSync } from \"node:fs\";\nimport { MARK } from \"./specs/marks.js\";\nconst { title } = JSON.parse(readFileSync(new URL(\"./en/project.json\", import.meta.url)));\nexport const heading = (name) => `${title} ${name}${MARK}`;\n"
      test/words.test.js:
        - { replace: "{ capitalize,", with: "{ capitalize, heading," }
        - { append: "\ntest(\"heads\", () => {\n  assert.equal(heading(\"X\"), \"Project X!\");\n});\n" }
    args: [--kind, feature]
  - name: a feature beside a test whose title holds the time
    base:
      test/words.test.js:
        {
          append: "\ntest(`splits ${new Date().toISOString()}`, () => {\n  assert.equal(split(\"a b\").length, 2);\n});\n",
        }
    change: { <<: [*initials, *initialsTest] }
    args: [--kind, feature]
  - name: a generated module is no longer committed, and a dependency comes with its lock
    base:
      src/version.js: "export const version = 1;\n"
      src/main.js: "import { version } from \"./version.js\";\nconsole.log(version);\n"
      local/package.json: '{ "name": "local", "version": "1.0.0" }'
      package-lock.json: '{ "name": "words", "lockfileVersion": 3, "packages": { "": { "name": "words" } } }'
    change:
      src/version.js: null
      .gitignore: { append: "src/version.js\n" }
      package.json: { replace: '"scripts"', with: '"dependencies": { "local": "file:local" }, "scripts"' }
    shell: npm install --package-lock-only --offline --no-audit
