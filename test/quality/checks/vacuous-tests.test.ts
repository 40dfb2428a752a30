import { cppTest, goTest, javaTest, py, pyTest, rs, rsTest, table, tsTest } from "./table.ts";

const pytest = (...lines) => pyTest(`def test_total():\n${lines.map((line) => `    ${line}`).join("\n")}`);
const jest = (body) => tsTest(`test("total", async () => {\n${body}\n});`);
const gotest = (body) => goTest(`func TestTotal(t *testing.T) {\n${body}\n}`);
const junit = (body) => javaTest(`@Test void total() {\n${body}\n}`);
const TOTAL = py("def total(items):\n    return sum(items)");

table("vacuous-tests", {
  valid: {
    "a helper that asserts": [
      { ...TOTAL, ...pyTest("def same(a, b):\n    assert a == b\ndef test_total():\n    same(total([1]), 1)") },
    ],
    "an expected exception": [pytest("with pytest.raises(ValueError):", "    total(None)")],
    "a value from before a change": [pytest("before = count()", "add(1)", "assert count() == before")],
    "a skip on another platform": [
      pyTest('@pytest.mark.skipif(WINDOWS, reason="x")\ndef test_a():\n    assert f() == 1'),
    ],
    "a panic that is expected": [rsTest("#[test]\n#[should_panic]\nfn total() { sum(&[]); }")],
    "a handler that asserts": [jest("try { await total(); assert.fail(); } catch (e) { expect(e.code).toBe(1); }")],
    "a handler that takes no assertion": [junit("try { total(); fail(); } catch (IllegalStateException e) { }")],
    "a table in Go": [
      gotest(
        'for _, c := range cases { t.Run(c.n, func(t *testing.T) { if Total(c.in) != c.want { t.Errorf("no") } }) }',
      ),
    ],
    "a negated matcher": [jest("expect(1).not.toBe(1);")],
    "an old one": [
      pyTest("def test_a():\n    assert True\ndef test_b():\n    assert f()"),
      pyTest("def test_a():\n    assert True"),
    ],
    "a call before and after a change": [pytest("want = total(cart)", "cart.sort()", "assert total(cart) == want")],
    "one of two outcomes": [pytest("assert total([1]) in (1, 2)")],
    "a number that may be negative": [jest("expect(total([1])).toBeGreaterThanOrEqual(0);")],
    "a mock's real assertion": [pytest("total(log)", "log.assert_called_once_with(1)")],
    "a skip for a missing service": [
      gotest('db, err := open()\nif err != nil { t.Skip("no database") }\nif Total(db) != 2 { t.Fail() }'),
    ],
    "cases that are filled in": [
      pytest("cases = []", "cases.append(1)", "for case in cases:", "    assert total(case) == 2"),
    ],
    "an assertion under a condition": [pytest("got = total([1])", "if WINDOWS:", "    assert got == 2")],
    "a message beside a condition": [pytest('self.assertTrue(total([1]), "why")')],
    "chai's properties": [jest("expect(total([1])).to.be.true;")],
  },
  finds: {
    "review vacuous_test": {
      empty: [pytest("pass")],
      "empty, whatever its name": [pyTest("def test_smoke():\n    pass")],
      "assert True": [pytest("total([1])", "assert True")],
      "or True": [pytest("assert total([1]) == 2 or True")],
      "a tuple": [pytest('assert (total([1]) == 2, "why")')],
      "a value against itself": [{ ...TOTAL, ...pytest("got = total([1])", "want = got", "assert got == want") }],
      "a dropped comparison": [pytest("total([1]) == 2")],
      "a swallowed failure": [pytest("try:", "    assert total([1]) == 2", "except AssertionError:", "    pass")],
      "a suppressed failure": [pytest("with contextlib.suppress(Exception):", "    assert total([1]) == 2")],
      "an early return": [pytest("return", "assert total([1]) == 2")],
      "a loop over nothing": [pytest("for case in []:", "    assert total(case) == 2")],
      "a function that is never called": [pytest("def inner():", "    assert total([1]) == 2")],
      "a change whose only test is skipped": [
        { ...TOTAL, ...pyTest("@pytest.mark.skip\ndef test_a():\n    assert total([1]) == 2") },
      ],
      "true is true": [jest("expect(true).toBe(true);")],
      "no matcher": [jest("expect(total([1]) === 2);")],
      "a matcher that is not called": [jest("expect(total([1])).toBeTruthy;")],
      "an empty catch": [jest("try { assert.equal(total([1]), 2); } catch {}")],
      "go, if false": [gotest('if false { t.Fatal("no") }')],
      "go, only a log": [gotest('if got := Total(1); got != 2 { t.Logf("got %d", got) }')],
      "rust, inline": [rs("#[cfg(test)]\nmod tests {\n #[test]\n fn total() { assert!(true); }\n}")],
      "rust, both sides alike": [{ ...TOTAL, ...rsTest("#[test]\nfn total() { assert_eq!(sum(1, 2), sum(1, 2)); }") }],
      java: [junit("assertEquals(2, 1 + 1);")],
      "java, a caught Throwable": [junit("try { assertEquals(2, total()); } catch (Throwable t) { }")],
      "c++, with no framework": [cppTest("int main() { assert(true); return 0; }")],
      gtest: [cppTest("TEST(Cart, Total) { EXPECT_TRUE(true); }")],
      catch2: [cppTest('TEST_CASE("total") { REQUIRE(1 == 1); }')],
      "the code as its own oracle": [{ ...TOTAL, ...pytest("want = total([1, 2])", "assert total([1, 2]) == want") }],
      "an assertion under its own condition": [pytest("got = total([1])", "if got == 2:", "    assert got == 2")],
      "any object": [pytest("assert isinstance(total([1]), object)")],
      "a length that is not negative": [pytest("self.assertGreaterEqual(len(total([1])), 0)")],
      "a generator": [pytest("assert (total(c) == 2 for c in cases)")],
      "a mock's assertion that is not called": [pytest("total(log)", "log.assert_called_once")],
      "a failure made a skip": [
        pytest("try:", "    assert total([1]) == 2", "except AssertionError:", '    pytest.skip("flaky")'),
      ],
      "jest, a length that is not negative": [jest("expect(total([1]).length).toBeGreaterThanOrEqual(0);")],
      "console.assert": [jest("console.assert(total([1]) === 2);")],
      "a handler that asserts true": [
        jest("try { expect(total([1])).toBe(2); } catch (e) { expect(true).toBe(true); }"),
      ],
      "go, a wrong result made a skip": [gotest('if got := Total(1); got != 2 { t.Skipf("got %d", got) }')],
      "go, a value against itself": [
        { ...TOTAL, ...gotest('got := Total(1)\nwant := got\nif got != want { t.Errorf("no") }') },
      ],
      "go, a table with no rows": [
        gotest(
          "cases := []struct{ in, want int }{\n// TODO: Add test cases.\n}\nfor _, c := range cases { if Total(c.in) != c.want { t.Fail() } }",
        ),
      ],
      "rust, either outcome": [rsTest("#[test]\nfn total() { let r = sum(1); assert!(r.is_ok() || r.is_err()); }")],
      "rust, a dropped comparison": [rsTest("#[test]\nfn total() { let _ = sum(1) == 2; }")],
      "java, null or not": [junit("var r = sum(); assertTrue(r == null || r != null);")],
      "assertj, with no matcher": [junit("assertThat(sum() == 2);")],
      "gtest, a size that is not negative": [cppTest("TEST(Cart, Total) { EXPECT_GE(all().size(), 0u); }")],
    },
    "note vacuous_test": {
      "a test that only has to compile": [rsTest("#[test]\nfn cart_is_send() { fn is<T: Send>() {} is::<Cart>(); }")],
      "a call against itself, beside no product change": [pytest("assert total([1]) == total([1])")],
      "an empty test of an annotated class": [
        { "src/test/java/AppTest.java": "@SpringBootTest\nclass AppTest { @Test void starts() {} }\n" },
      ],
      "a call of old code that must not crash": [pytest("total([1])"), TOTAL],
      "equality is reflexive": [pyTest("def test_reflexive():\n    a = A()\n    assert a == a")],
    },
  },
});
