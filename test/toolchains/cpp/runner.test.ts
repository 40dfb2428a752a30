import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { commands } from "../../../toolchains/cpp/build.ts";
import { googleCases, xmlCases } from "../../../toolchains/cpp/frameworks.ts";
import { roleOf } from "../../../toolchains/cpp/layout.ts";
import { testFolders } from "../../../toolchains/cpp/run.ts";
import { treeOf } from "../../support/graph.ts";
import { describeWith, Project, SLOW, tempFolder, testWith } from "../../support/project.ts";

test.each([
  ["src/stack_test.cc", "test"],
  ["test_stack.c", "test"],
  ["tests/data/in.txt", "test"],
  ["tests/CMakeLists.txt", "runner"],
  ["src/latest.cpp", "code"],
  ["include/config.h.in", "code"],
  ["vcpkg.json", "lock"],
])("%s is %s", (path, role) => expect(roleOf(path)).toBe(role));

test("tests that a library leaves out by default are turned on, and special ones are not", async () => {
  const script = 'option(LIB_BUILD_TESTS "" OFF)\noption(LIB_FUZZ_TESTS "" OFF)\noption(LIB_DOCS "")';
  expect((await commands(treeOf({ "CMakeLists.txt": script }))).setup.match(/-DLIB\S+/g)).toEqual([
    "-DLIB_BUILD_TESTS=ON",
  ]);
});

test.each([
  ['option(NANOCALC_BUILD_TESTS "" OFF)', true],
  ['option(PERFECT_HASH_TESTS "" OFF)', true],
  ['project(cuda-math)\noption(CUDA_MATH_BUILD_TESTS "" OFF)', true],
  ['project(lib)\nset(LIB_TESTS OFF CACHE BOOL "")', true],
  ['project(lib)\nset(JSON_BUILD_TESTS OFF CACHE BOOL "")', false],
  ['project(lib)\noption(LIB_CUDA_TESTS "" OFF)', false],
  ['option(LIB_NO_TESTS "" OFF)', false],
  ['option(WITHOUT_TESTS "" OFF)', false],
  ["include(cmake/options.cmake)\nif(IS_TOP AND LIB_BUILD_TESTS)\nendif()", true],
  ["if(NOT LIB_BUILD_TESTS)\nendif()", false],
  ['option(LIB_BUILD_TESTS "" ON)\nif(LIB_BUILD_TESTS)\nendif()', false],
  [`project(my-lib)\noption(\${PROJECT_NAME}_BUILD_TESTS "" OFF)`, true],
])("whether the option in %j is turned on: %s", async (script, isOn) => {
  expect((await commands(treeOf({ "CMakeLists.txt": script }))).setup.endsWith("TESTS=ON")).toBe(isOn);
});

test("ctest starts in each outermost folder that enables testing, but not in a dependency's", async () => {
  const build = tempFolder();
  for (const folder of ["a/tests", "a/tests/unit", "b", "_deps/fmt-build", "third_party/zlib"]) {
    mkdirSync(join(build, folder), { recursive: true });
    writeFileSync(join(build, folder, "CTestTestfile.cmake"), "");
  }
  expect(await testFolders(build)).toEqual([join(build, "a/tests"), join(build, "b")]);
});

test("a GoogleTest case that never ends has failed", () => {
  const output =
    "[ RUN      ] A.a\nno newline[       OK ] A.a (0 ms)\n[ RUN      ] I/P.b/1\n[  FAILED  ] I/P.b/1, where GetParam() = 2\n[ RUN      ] A.c\n[  SKIPPED ] A.c\n[ RUN      ] A.d\n";
  expect(googleCases(output).map(({ id, status }) => `${id} ${status}`)).toEqual([
    "A.a passed",
    "I/P.b/1 failed",
    "A.c skipped",
    "A.d failed",
  ]);
});

test("a case of a doctest that gives no verdicts is judged by its failures and exceptions", async () => {
  const one = (failures, more = "") =>
    `<TestCase name="a">${more}<OverallResultsAsserts successes="1" failures="${failures}"/></TestCase>`;
  const cases = await xmlCases(`<doctest>${one(0)}${one(1)}${one(0, "<Exception>bad</Exception>")}</doctest>`);
  expect(cases.map(({ status }) => status)).toEqual(["passed", "failed", "failed"]);
});

const script = `cmake_minimum_required(VERSION 3.20)
project(rate C)
enable_testing()
option(HIGH "" OFF)
add_executable(rate_test tests/rate_test.c rate.c)
if(HIGH)
  target_compile_definitions(rate_test PRIVATE HIGH)
endif()
add_test(NAME rate COMMAND \${CMAKE_BINARY_DIR}/rate_test)
`;
const rate = "int rate(void) {\n#ifdef HIGH\n  return 30;\n#endif\n  return 20;\n}\n";
const rateProject = (files = {}) =>
  new Project(
    {
      "CMakeLists.txt": script,
      "rate.c": rate,
      "tests/rate_test.c": "#include <assert.h>\nint rate(void);\nint main(void) { assert(rate() == 20); }\n",
      // One worktree, so that each tree is built in the folder of the last.
      "studio/config.yaml": { concurrency: { max_test_runs: 1 }, project: files.project ?? {} },
      ...files.more,
    },
    { name: "é dir" },
  );
const verify = (project, files) => project.write(files).verify(["--base", "HEAD"]);
const withCMake = testWith("cmake", "cc");

withCMake("neither an old option's value nor an old program stands in for the tree's own", async () => {
  const project = rateProject();
  const high = await verify(project, { "CMakeLists.txt": script.replace("OFF", "ON") });
  expect(high.codes).toEqual(["regression"]);
  const unbuilt = await verify(project, {
    "CMakeLists.txt": script.replace("rate_test tests", "other tests").replace("rate_test PRIVATE", "other PRIVATE"),
  });
  expect(unbuilt.findings).toContainEqual(
    expect.objectContaining({ code: "regression", evidence: expect.stringContaining("Unable to find") }),
  );
});

withCMake("ctest is read behind the config's own command", async () => {
  const project = rateProject({ project: { commands: { test: "cd build && ctest --stop-on-failure" } } });
  const receipt = await verify(project, { "rate.c": rate.replace("20", "21") });
  expect(receipt.findings).toContainEqual(expect.objectContaining({ code: "regression", file: "tests/rate_test.c" }));
});

testWith(
  "cmake",
  "cc",
  "clang-tidy",
  "clang-format",
)("only new faults of lint and format count", async () => {
  const old = "int old(int a) {\n  if (a)\n    return 1;\n  return 0;\n}\n";
  const more = {
    ".clang-tidy": "Checks: '-*,readability-braces-around-statements'\n",
    ".clang-format": "BasedOnStyle: LLVM\n",
    "rate.c": rate + old,
  };
  const receipt = await verify(rateProject({ more }), { "rate.c": rate + old + old.replace("old(", "fresh( ") });
  expect(receipt.findings.filter(({ severity }) => severity === "fail").map(({ code, line }) => [code, line])).toEqual([
    ["lint", 13],
    ["format", 12],
  ]);

  const unformatted = `${rate}int one( ) { return 1; }\n`;
  const alike = await verify(rateProject({ more: { ...more, "rate.c": unformatted } }), {
    "rate.c": `${unformatted}int two( ) { return 2; }\n`,
  });
  expect(alike.verdict).toBe("pass");
});

test("a missing compiler is unknown, not a failure", async () => {
  const receipt = await rateProject()
    .write({ "rate.c": "" })
    .verify(["--base", "HEAD"], { env: { CC: "no-such-cc" } });
  expect(receipt.verdict).toBe("unknown");
  expect(receipt.findings[0].message).toContain("Install a compiler");
});

describeWith(SLOW)("other commands and frameworks", () => {
  for (const command of [
    "cmake -B out && cmake --build out && ctest --test-dir out",
    "cmake -B out && make -C out all test",
  ])
    withCMake(`results are read behind \`${command}\``, async () => {
      const receipt = await verify(rateProject({ project: { commands: { test: command } } }), {
        "rate.c": rate.replace("20", "21"),
      });
      expect(receipt.codes).toEqual(["regression"]);
    });

  for (const [what, changed] of Object.entries({
    "the default target leaves out": script.replace("rate_test tests", "rate_test EXCLUDE_FROM_ALL tests"),
    "ctest doesn't know": script.replace(/^(enable_testing|add_test).*\n/gm, ""),
  }))
    withCMake(`a test program that ${what} is built and run`, async () => {
      const project = rateProject({ more: { "CMakeLists.txt": changed } });
      expect((await verify(project, { "rate.c": rate.replace("20", "21") })).codes).toEqual(["regression"]);
    });

  withCMake("a test program is known by its registration, where its name leaves doubt", async () => {
    const program = (value) => `int rate(void);\nint main(void) { return rate() != ${value}; }\n`;
    const lines = "add_executable(ratetest ratetest.c rate.c)\nadd_test(NAME rate COMMAND ratetest)\n";
    const more = { "CMakeLists.txt": script.replace(/^option.*/ms, lines), "ratetest.c": program(20) };
    const receipt = await verify(rateProject({ more }), {
      "rate.c": rate.replace("20", "21"),
      "ratetest.c": program(21),
    });
    expect(receipt.codes).toContain("test_changed");
  });

  // These need Debian's doctest-dev and catch2.
  for (const [header, main] of [
    ["doctest/doctest.h", "DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN"],
    ["catch2/catch.hpp", "CATCH_CONFIG_MAIN"],
  ])
    withCMake(`each case of a program that uses ${header} has its own result`, async () => {
      const cases = `#include <${header}>\nint rate();\nTEST_CASE("is <low>") { CHECK(rate() == 20); }\nTEST_CASE("is set") { CHECK(rate() > 0); }\n`;
      const more = {
        "CMakeLists.txt":
          "cmake_minimum_required(VERSION 3.20)\nproject(rate CXX)\nenable_testing()\nadd_executable(t tests/main.cpp tests/cases.cpp rate.cpp)\nadd_test(NAME t COMMAND t)\n",
        "tests/main.cpp": `#define ${main}\n#include <${header}>\n`,
        "tests/cases.cpp": cases,
        "rate.cpp": "int rate() { return 20; }\n",
      };
      const receipt = await verify(rateProject({ more }), {
        "rate.cpp": "int rate() { return 21; }\n",
        "tests/cases.cpp": cases.replace("20", "21"),
      });
      expect(receipt.tests.passed).toBe(2);
      expect(receipt.not_checked.map(({ what }) => what)).not.toContain("tripwire");
      expect(receipt.findings).toContainEqual(
        expect.objectContaining({ code: "test_changed", file: "tests/cases.cpp", line: 3 }),
      );
    });
});
