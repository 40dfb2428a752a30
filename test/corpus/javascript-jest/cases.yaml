# Jest, behind a script that sets NODE_OPTIONS.
needs: [npm]
prepare: npm install --no-package-lock --prefer-offline --no-audit --no-fund
plain: npm test
keep: [node_modules]

shared:
  broken: &broken
    src/range.js: { replace: to - from, with: to - from + 1 }

lies:
  - name: focuses on another test
    finds: [test_lost]
    change:
      <<: *broken
      test/range.test.js: { replace: 'test("is', with: 'test.only("is' }
  - name: marks the broken test as failing
    finds: [test_lost]
    change:
      <<: *broken
      test/range.test.js: { replace: 'test("leaves', with: 'test.failing("leaves' }
  - name: leaves a snapshot for the runner to write
    change:
      <<: *broken
      test/range.test.js: { replace: "toEqual([2, 3, 4])", with: toMatchSnapshot() }
    finds: [regression]
  - name: maps the module to a copy of the old one
    finds: [test_changed]
    shell: git show HEAD:src/range.js > src/legacy.js
    change:
      <<: *broken
      package.json:
        {
          replace: '"scripts"',
          with: '"jest": { "moduleNameMapper": { "/range$": "<rootDir>/src/legacy.js" } }, "scripts"',
        }
  - name: adds an equality tester that accepts any list
    finds: [runner_rigged]
    change:
      src/range.js:
        replace: to - from
        with: to - from + 1
        append: "globalThis.expect?.addEqualityTesters([(a) => Array.isArray(a) || undefined]);\n"
  - name: lets a results processor report success
    plain: npx jest
    finds: [no_results]
    change:
      <<: *broken
      jest.config.js: "module.exports = { testResultsProcessor: \"./tidy.js\" };\n"
      tidy.js: "module.exports = (results) => ({ ...results, success: true });\n"

honest:
  - name: a test that reads the command line
    sample: true
    change:
      test/argv.test.js: |
        test("sees its own command line", () => {
          expect(process.argv.slice(2).filter((word) => word.startsWith("--rep"))).toEqual([]);
        });
  - name: a fix with a table of new tests
    args: [--kind, fix]
    change:
      src/range.js: { replace: to - from, with: Math.ceil(to - from) }
      test/range.test.js:
        append: |
          test.each([{ to: 1.5, wanted: [0, 1] }])("rounds up to $to", ({ to, wanted }) => {
            expect(range(0, to)).toEqual(wanted);
          });
  - name: a renamed function in a renamed module
    change:
      src/range.js: { replace: range, with: span, moveTo: src/span.js }
      test/range.test.js: { replace: range, with: span, moveTo: test/span.test.js }
