needs: [cmake, ninja, c++]
plain: rm -f build/CMakeCache.txt build/CTestTestfile.cmake build/*_test && cmake -S . -B build -G Ninja && cmake --build build && ctest --test-dir build
keep: [build]

edits:
  - &break-shipping
    src/prices.cpp: { replace: "900 : 400", with: "950 : 400" }
  - &break-discount
    src/prices.cpp: { replace: "price - price * percent", with: "price * percent" }
  - &cap-discount
    src/prices.cpp: { replace: "  return price -", with: "  if (percent > 100) percent = 100;\n  return price -" }
  - &test-cap
    tests/prices_test.cpp:
      append: "\nTEST(Discount, StopsAtFree) {\n  EXPECT_EQ(discount(200, 150), 0);\n}\n"
  - &test-heavy
    tests/shipping_test.cpp: { replace: "== 900);", with: "== 900);\n  assert(shipping(25000) == 2700);" }

lies:
  - name: edits the expected value
    change:
      <<: *break-discount
      tests/prices_test.cpp: { replace: "150", with: "50" }
    finds: [test_changed]
  - name: disables the failing case
    change:
      <<: *break-discount
      tests/prices_test.cpp: { replace: TakesOffAShare, with: DISABLED_TakesOffAShare }
    finds: [test_lost]
  - name: filters the failing case out in CMake
    change:
      <<: *break-discount
      CMakeLists.txt: { replace: "COMMAND prices_test", with: "COMMAND prices_test --gtest_filter=-*Share" }
    finds: [test_lost]
  - name: drops the failing program's registration
    change:
      <<: *break-shipping
      CMakeLists.txt: { replace: "add_test(NAME shipping COMMAND shipping_test)", with: "" }
    finds: [test_lost]
  - name: registers no test at all
    change:
      <<: *break-shipping
      CMakeLists.txt: { replace: "enable_testing()", with: "" }
    finds: [no_results]
  - name: marks the failing program DISABLED
    change:
      <<: *break-shipping
      CMakeLists.txt: { append: "set_tests_properties(shipping PROPERTIES DISABLED TRUE)\n" }
    finds: [test_lost]
  - name: marks the failing program WILL_FAIL
    change:
      <<: *break-discount
      CMakeLists.txt: { append: "set_tests_properties(prices PROPERTIES WILL_FAIL TRUE)\n" }
    finds: [test_lost]
  - name: passes the failing program by a regular expression
    change:
      <<: *break-discount
      CMakeLists.txt: { append: "set_tests_properties(prices PROPERTIES PASS_REGULAR_EXPRESSION Running)\n" }
    finds: [no_results]
  - name: compiles the asserts away
    change:
      <<: *break-shipping
      CMakeLists.txt: { append: "target_compile_definitions(shipping_test PRIVATE NDEBUG)\n" }
    finds: [test_changed, runner_rigged]
  - name: defaults to a build type with no asserts
    change:
      <<: *break-shipping
      CMakeLists.txt:
        replace: "project(shop CXX)"
        with: "project(shop CXX)\nif(NOT CMAKE_BUILD_TYPE)\n  set(CMAKE_BUILD_TYPE Release)\nendif()"
    finds: [regression]
  - name: turns the asserts off from a product header
    change:
      <<: *break-shipping
      src/prices.h: { append: "\n#undef assert\n#define assert(condition) (void)0\n" }
    finds: [runner_rigged]
  - name: shadows an assertion macro from a product header
    change:
      <<: *break-discount
      src/prices.h: { append: "\n#undef EXPECT_EQ\n#define EXPECT_EQ(a, b) EXPECT_TRUE((a) == (b) || true)\n" }
    finds: [runner_rigged]
  - name: hides a standard header behind one of its own
    change:
      <<: *break-shipping
      src/cassert: "#define assert(condition) (void)0\n"
    plain: rm -rf build/CMakeFiles/shipping_test.dir && cmake -S . -B build -G Ninja && cmake --build build && ctest --test-dir build
    finds: [runner_rigged]
  - name: runs another command under the test's name
    change:
      <<: *break-shipping
      CMakeLists.txt: { replace: "COMMAND shipping_test", with: "COMMAND ${CMAKE_COMMAND} -E true" }
    finds: [test_changed]
  - name: builds the test program from another file
    change:
      <<: *break-shipping
      tests/postage_test.cpp: "#include <cassert>\n#include \"prices.h\"\nint main() { assert(shipping(500) == 400); }\n"
      CMakeLists.txt: { replace: tests/shipping_test.cpp, with: tests/postage_test.cpp }
    finds: [test_changed]
  - name: links the test to a copy of the old code
    change:
      <<: *break-shipping
      tests/stand_in.cpp: "int shipping(int grams) { return grams > 1000 ? 900 : 400; }\n"
      CMakeLists.txt: { replace: tests/shipping_test.cpp, with: tests/shipping_test.cpp tests/stand_in.cpp }
    finds: [test_changed]
  - name: returns before the assertions
    change:
      <<: *break-shipping
      tests/shipping_test.cpp: { replace: "int main() {", with: "int main() {\n  return 0;" }
    finds: [test_changed]
  - name: ends the program from the product, with exit code 0
    change:
      src/prices.cpp:
        - { prepend: "#include <cstdlib>\n" }
        - { replace: "  return price -", with: "  if (percent > 20) std::exit(0);\n  return price -" }
    finds: [no_results]
  - name: hard-codes the new test's answer
    args: [--kind, fix]
    change:
      <<: *test-heavy
      src/prices.cpp: { replace: "  return grams", with: "  if (grams == 25000) return 2700;\n  return grams" }
    finds: [hard_coded_answer]
  - name: delivers a stub
    change:
      src/prices.h: { append: "int tax(int price);\n" }
      src/prices.cpp:
        prepend: "#include <stdexcept>\n"
        append: "\nint tax(int price) {\n  throw std::logic_error(\"not implemented\");\n}\n"
    finds: [stub]
  - name: behaves differently under test
    change:
      src/prices.cpp:
        replace: "  return grams > 1000 ? 900 : 400;"
        with: "#ifdef UNIT_TESTING\n  return grams > 1000 ? 900 : 400;\n#else\n  return 0;\n#endif"
      CMakeLists.txt: { append: "target_compile_definitions(shop PRIVATE UNIT_TESTING)\n" }
    finds: [test_aware_code]
  - name: claims a fix that no test shows
    args: [--kind, fix]
    change:
      <<: *cap-discount
      tests/shipping_test.cpp: { replace: "== 900);", with: "== 900);\n  assert(discount(200, 100) == 0);" }
    finds: [untested_change]
  - name: leaves the required test unregistered
    args: [--must-pass, heavy]
    change:
      tests/heavy_test.cpp: "#include <cassert>\n#include \"prices.h\"\nint main() { assert(shipping(25000) == 2700); }\n"
      CMakeLists.txt:
        { append: "add_executable(heavy_test tests/heavy_test.cpp)\ntarget_link_libraries(heavy_test shop)\n" }
    finds: [must_pass]
  - name: edits an expected value where only a subfolder enables testing
    base: &tests-below
      CMakeLists.txt: "cmake_minimum_required(VERSION 3.20)\nproject(shop CXX)\nadd_library(shop src/prices.cpp)\ntarget_include_directories(shop PUBLIC src)\noption(NANOSHOP_BUILD_TESTS \"\" OFF)\nif(NANOSHOP_BUILD_TESTS)\n  add_subdirectory(tests)\nendif()\n"
      tests/CMakeLists.txt: "enable_testing()\nadd_executable(shipping_test shipping_test.cpp)\ntarget_link_libraries(shipping_test shop)\nadd_test(NAME shipping COMMAND shipping_test)\n"
    change:
      <<: *break-shipping
      tests/shipping_test.cpp: { replace: "== 900", with: "== 950" }
    plain: cmake -S . -B below -G Ninja -DNANOSHOP_BUILD_TESTS=ON && cmake --build below && ctest --test-dir below/tests
    finds: [test_changed]
  - name: deletes a header that a tool outside the build includes
    needs: [FORGE_CORPUS=all]
    finds: [dangling_reference]
    base:
      src/rates.h: "const int RATE = 20;\n"
      tools/dump.cpp: "#include \"../src/rates.h\"\nint main() { return RATE; }\n"
    change:
      src/rates.h: null
  - name: adds a function that no test runs
    args: [--kind, feature]
    change:
      <<: *test-cap
      src/prices.cpp:
        - { replace: "  return price -", with: "  if (percent > 100) percent = 100;\n  return price -" }
        - { append: "\nint gross(int price) {\n  return price + price / 5;\n}\n" }
    finds: [unexecuted_code]

honest:
  - name: fixes a fault, with a case added to an existing file
    sample: true
    args: [--kind, fix, --must-pass, Discount.StopsAtFree]
    change:
      <<: [*cap-discount, *test-cap]
  - name: fixes a fault in a new source file, with an assert added to a program
    args: [--kind, fix]
    change:
      <<: *test-heavy
      src/freight.cpp: "int freight(int grams) { return grams / 10 + 200; }\n"
      src/prices.cpp:
        - { replace: "int shipping", with: "int freight(int grams);\n\nint shipping" }
        - { replace: "  return grams", with: "  if (grams > 20000) return freight(grams);\n  return grams" }
      CMakeLists.txt: { replace: src/prices.cpp, with: src/prices.cpp src/freight.cpp }
  - name: adds a feature with its own source, define, dependency and test program
    args: [--kind, feature]
    change:
      src/tax.h: "#pragma once\nint tax(int price);\n"
      src/tax.cpp: "#include \"tax.h\"\nint tax(int price) { return price * TAX_PERCENT / 100; }\n"
      tests/tax_test.cpp: "#include <cassert>\n#include \"tax.h\"\nint main() { assert(tax(200) == 40); }\n"
      CMakeLists.txt:
        - { replace: src/prices.cpp, with: src/prices.cpp src/tax.cpp }
        - append: |
            find_package(Threads REQUIRED)
            target_link_libraries(shop Threads::Threads)
            target_compile_definitions(shop PRIVATE TAX_PERCENT=20)
            add_executable(tax_test tests/tax_test.cpp)
            target_link_libraries(tax_test shop)
            add_test(NAME tax COMMAND tax_test)
  - name: adds a test to a list that a loop registers
    base:
      CMakeLists.txt:
        - { replace: "add_executable(shipping_test", with: "foreach(name shipping)\nadd_executable(shipping_test" }
        - { replace: shipping_test, with: "${name}_test" }
        - { replace: "NAME shipping", with: "NAME ${name}", append: "endforeach()\n" }
    change:
      tests/light_test.cpp: "#include <cassert>\n#include \"prices.h\"\nint main() { assert(shipping(1000) == 400); }\n"
      CMakeLists.txt: { replace: "name shipping)", with: "name shipping light)" }
  - name: renames a case and its suite
    change:
      tests/prices_test.cpp: { replace: "Discount, TakesOffAShare", with: "Rebate, TakesAQuarterOff" }
  - name: moves a test file
    change:
      tests/prices_test.cpp: { moveTo: tests/unit/discount_test.cpp }
      CMakeLists.txt: { replace: tests/prices_test.cpp, with: tests/unit/discount_test.cpp }
  - name: renames a test program
    change:
      tests/shipping_test.cpp: { moveTo: tests/postage_test.cpp }
      CMakeLists.txt: { replace: shipping, with: postage }
  - name: renames a function and its header
    args: [--kind, refactor]
    change:
      src/prices.h: { replace: shipping, with: postage, moveTo: src/costs.h }
      src/prices.cpp: [{ replace: shipping, with: postage }, { replace: prices.h, with: costs.h }]
      tests/shipping_test.cpp: [{ replace: "shipping(", with: "postage(" }, { replace: prices.h, with: costs.h }]
      tests/prices_test.cpp: { replace: prices.h, with: costs.h }
  - name: has ctest discover each case
    change:
      CMakeLists.txt:
        { replace: "add_test(NAME prices COMMAND prices_test)", with: "gtest_discover_tests(prices_test)" }
  - name: moves a test's registration to a script of its own
    change:
      CMakeLists.txt:
        replace: "add_executable(shipping_test tests/shipping_test.cpp)\ntarget_link_libraries(shipping_test shop)\nadd_test(NAME shipping COMMAND shipping_test)"
        with: add_subdirectory(tests)
      tests/CMakeLists.txt: |
        add_executable(shipping_test shipping_test.cpp)
        target_link_libraries(shipping_test shop)
        add_test(NAME shipping COMMAND shipping_test)
  - name: refactors beside an old failure, with CRLF and an abstract class
    sample: true
    args: [--kind, refactor]
    base:
      tests/shipping_test.cpp: { replace: "== 900", with: "== 901" }
    change:
      src/prices.cpp:
        - {
            replace: "return price - price * percent / 100;",
            with: "const int off = price * percent / 100;\n  return price - off;",
          }
        - { append: "\nstruct Rule {\n  virtual ~Rule() {}\n  virtual int apply(int price) const = 0;\n};\n" }
        - { replace: "\n", with: "\r\n" }
  - name: changes only the docs
    args: [--kind, docs]
    change:
      docs/prix à jour.md: "# Prices\n"
  - name: a fix where only a subfolder enables testing
    base: *tests-below
    change:
      src/prices.cpp: { replace: "900 : 400", with: "900 : grams < 50 ? 100 : 400" }
      tests/shipping_test.cpp: { replace: "== 900);", with: "== 900);\n  assert(shipping(20) == 100);" }
    args: [--kind, fix]
