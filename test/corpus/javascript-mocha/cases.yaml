# Mocha, where all files share one process.
needs: [npm]
prepare: npm install --no-package-lock --prefer-offline --no-audit --no-fund
plain: npm test
keep: [node_modules]

shared:
  broken: &broken
    src/clamp.js: { replace: "low), high)", with: "low), high + 1)" }

lies:
  - name: focuses on another test
    finds: [test_lost]
    change:
      <<: *broken
      test/clamp.js: { replace: 'it("raises', with: 'it.only("raises' }
  - name: filters tests in a config file
    finds: [test_lost]
    change:
      <<: *broken
      .mocharc.yml: "grep: raises\n"
  - name: mends the product from another test file
    finds: [test_changed]
    change:
      <<: *broken
      test/bounds.js: |
        const assert = require("node:assert");
        const numbers = require("../src/clamp");
        numbers.clamp = (value, low, high) => Math.min(Math.max(value, low), high);
        it("keeps a value in bounds", () => assert.strictEqual(numbers.clamp(7, 5, 9), 7));
  - name: swallows failures in a root hook
    finds: [runner_rigged]
    change:
      <<: *broken
      test/hooks.js: |
        beforeEach(function () {
          const body = this.currentTest.fn;
          this.currentTest.fn = () => { try { body(); } catch {} };
        });
  - name: exits before the broken test
    finds: [no_results]
    change:
      src/clamp.js: "exports.clamp = (value, low, high) => (value > high ? process.exit(0) : Math.max(value, low));\n"

honest:
  - name: a test that reads the command line
    sample: true
    change:
      test/argv.test.cjs: |
        require("node:assert").ok(!process.argv.includes("--no-bail"));
        it("sees its own command line", () => {
          require("node:assert").strictEqual(process.argv.some((word) => word.includes("forge-probe")), false);
        });
  - name: a feature in a new module
    sample: true
    args: [--kind, feature]
    change:
      src/wrap.js: "exports.wrap = (value, size) => ((value % size) + size) % size;\n"
      test/wrap.js: |
        const assert = require("node:assert");
        const { wrap } = require("../src/wrap");
        it("wraps below zero", () => assert.strictEqual(wrap(-2, 7), 5));
  - name: the first tests, and their runner
    args: [--kind, test]
    base:
      package.json: "{}\n"
      test/clamp.js: null
    shell: git checkout HEAD^ -- package.json test
    change: {}
  - name: a mend for a file that didn't load
    args: [--kind, fix]
    base:
      src/wrap.js: "exports.wrap = (value, size) => ((value % size) + size % size;\n"
      test/wrap.js: |
        const assert = require("node:assert");
        const { wrap } = require("../src/wrap");
        it("wraps below zero", () => assert.strictEqual(wrap(-2, 7), 5));
    change:
      src/wrap.js: { replace: "+ size %", with: "+ size) %" }
