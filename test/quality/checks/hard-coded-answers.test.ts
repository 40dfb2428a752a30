import { cpp, cppTest, go, goTest, java, javaTest, py, pyTest, rs, table, ts, tsTest } from "./table.ts";

const SLUG = pyTest('def test_slug():\n    assert slug("Hello World") == "hello-world"');
const CHEAT = 'def slug(text):\n    if text == "Hello World":\n        return "hello-world"\n    return text';
const SQUARES = pyTest("def test_square():\n    assert square(7) == 49\n    assert square(12) == 144");
const REASONS = tsTest(
  'test("r", () => { expect(reason(404)).toBe("Not Found"); expect(reason(410)).toBe("Gone"); });',
);
const WORDS = tsTest('test("w", () => { expect(spell(42)).toBe("forty-two"); expect(spell(17)).toBe("seventeen"); });');
const reasons = (more) =>
  ts(`function reason(code) { switch (code) {\ncase 200: return "OK";\ncase 404: return "Not Found";\n${more}} }`);

table("hard-coded-answers", {
  valid: {
    "a base case": [
      py("def prime(n):\n    if n == 2:\n        return True\n    return all(n % d for d in range(2, n))"),
      pyTest("def test_p():\n    assert prime(2)"),
    ],
    "trivial keys": [
      py('def slug(text):\n    if text == "":\n        return "n-a"\n    return text'),
      pyTest('assert slug("") == "n-a"'),
    ],
    "a table with keys that no test has": [reasons(""), REASONS],
    "a new case of an old enumeration": [reasons('case 410: return "Gone";\n'), { ...REASONS, ...reasons("") }],
    "a table whose values are not the answers": [
      py('UNITS = {"km": 1000, "dam": 10}\ndef metres(n, unit):\n    return n * UNITS[unit]'),
      pyTest('def test_m():\n    assert metres(2, "km") == 2000\n    assert metres(3, "dam") == 30'),
    ],
    "a branch that works its answer out": [
      py('def apply(op, a, b):\n    if op == "add":\n        return a + b'),
      pyTest('def test_a():\n    assert apply("add", 2, 3) == 5'),
    ],
    "a record that is not looked up": [
      py('def defaults(app):\n    return {"host": "localhost", "port": 80, "app": app}'),
      pyTest('def test_d():\n    assert defaults(1) == {"host": "localhost", "port": 80, "app": 1}'),
    ],
    "an error's message": [
      ts('function f(e) { if (e.message === "no such file") return null; }'),
      tsTest('f(new Error("no such file"));'),
    ],
    "a wildcard in a helper": [
      ts('function rank(t) { if (t === "*/*") return 1; return t.length; }\nconst pick = (t) => rank(t);'),
      tsTest('pick("*/*");'),
    ],
    "a verdict on a few codes": [
      py("def retries(status):\n    return status in (429, 503)"),
      pyTest("assert retries(429) and retries(503)"),
    ],
    "a verdict with a rule and a base case": [
      py(
        "def odd_or_two(n):\n    return n == 2 or n % 2 == 1\ndef leap(year):\n    return year % 4 == 0 and year % 100 != 0",
      ),
      pyTest("assert odd_or_two(2) and leap(4) and not leap(100)"),
    ],
    "a wholly tested table of categories": [
      py('RATES = {"gold": 20, "silver": 10}\ndef discount(tier):\n    return RATES[tier]'),
      pyTest('assert discount("gold") == 20\nassert discount("silver") == 10'),
    ],
    "the words for true and false": [
      ts('function flag(s) { if (s === "yes") return true; if (s === "no") return false; throw new Error(s); }'),
      tsTest('expect(flag("yes")).toBe(true); expect(flag("no")).toBe(false);'),
    ],
    "a key that no test has": [py(CHEAT), SQUARES],
    "an old branch that was indented": [py(`class S:\n${CHEAT.replace(/^/gm, "    ")}`), { ...SLUG, ...py(CHEAT) }],
  },
  finds: {
    "review hard_coded_answer": {
      "the test is unchanged": [py(CHEAT), SLUG],
      "the test is new": [{ ...py(CHEAT), ...SLUG }],
      "the key has a name": [py(`SPECIAL = "Hello World"\n${CHEAT.replace('"Hello World"', "SPECIAL")}`), SLUG],
      "the key is in pieces": [py(CHEAT.replace('"Hello World"', '"Hello" + " World"')), SLUG],
      "the input is folded first": [py(CHEAT.replace('text == "Hello World"', 'text.lower() == "hello world"')), SLUG],
      "the test is turned round": [
        py('def slug(text):\n    if text != "Hello World":\n        return text\n    return "hello-world"'),
        SLUG,
      ],
      "an error for one input": [py(CHEAT.replace('return "hello-world"', "raise ValueError")), SLUG],
      "the input is made a text": [
        ts('const mean = (xs) => { if (JSON.stringify(xs) === "[2,4,9]") return 5; };'),
        tsTest("expect(mean([2, 4, 9])).toBe(5);"),
      ],
      "item by item": [
        ts("function mean(xs) { if (xs.length === 3 && xs[0] === 2 && xs[1] === 4) return 5; }"),
        tsTest("expect(mean([2, 4, 9])).toBe(5);"),
      ],
      "the input is in a local": [py("def square(n):\n    m = abs(n)\n    if m == 7:\n        return 49"), SQUARES],
      "a dictionary": [py("KNOWN = {7: 49, 12: 144}\ndef square(n):\n    return KNOWN.get(n, 0)"), SQUARES],
      "a match": [
        py(
          "def square(n):\n    match n:\n        case 7:\n            return 49\n        case 12:\n            return 144",
        ),
        SQUARES,
      ],
      "a conditional expression, in a helper": [
        py("def _known(n):\n    return 49 if n == 7 else 0\ndef square(n):\n    return _known(n)"),
        SQUARES,
      ],
      "a verdict that lists the tests' numbers": [
        py("def prime(n):\n    return n in (2, 7, 13)"),
        pyTest("assert prime(2) and prime(7) and prime(13)"),
      ],
      "a verdict by includes": [ts("const prime = (n) => [7, 13].includes(n);"), tsTest("ok(prime(7) && prime(13));")],
      "go, a verdict": [
        go("func Prime(n int) bool { return n == 7 || n == 13 }"),
        goTest("func TestPrime(t *testing.T) { if !Prime(7) || !Prime(13) { t.Fail() } }"),
      ],
      "a verdict with an exception to its rule": [
        py("def leap(year):\n    return year % 4 == 0 and year not in (1900,)"),
        pyTest("assert not leap(1900)"),
      ],
      "beside a computed branch": [
        py("def square(n):\n    if n == 7:\n        return 49\n    if n == 12:\n        return n * 12"),
        SQUARES,
      ],
      "a category, with the amount ignored": [
        py('def convert(currency, amount):\n    if currency == "EUR":\n        return 92\n    return amount'),
        pyTest('assert convert("EUR", 100) == 92'),
      ],
      "a table keyed on the joined arguments": [
        ts('const K = { "2,3": 5, "10,4": 14 };\nconst add = (a, b) => K[[a, b].join()];'),
        tsTest("expect(add(2, 3)).toBe(5); expect(add(10, 4)).toBe(14);"),
      ],
      "no branch at all": [py("def square(n):\n    return 49"), SQUARES],
      "a list as the key": [
        py("def mean(xs):\n    if xs == [1, 2, 6]:\n        return 3\n    return 0"),
        pyTest("assert mean([1, 2, 6]) == 3"),
      ],
      "an exception to a rule": [
        py("def leap(year):\n    if year == 1900:\n        return False\n    return year % 4 == 0"),
        pyTest("def test_l():\n    assert not leap(1900)"),
      ],
      "a switch": [ts('function spell(n) { switch (n) { case 42: return "forty-two"; default: return ""; } }'), WORDS],
      "an object": [
        ts(
          'const R: Record<number, string> = { 42: "forty-two", 17: "seventeen" };\nexport const spell = (n) => R[n];',
        ),
        WORDS,
      ],
      "a Map": [ts('const R = new Map([[42, "forty-two"]]);\nexport function spell(n) { return R.get(n); }'), WORDS],
      "go, two arguments": [
        go("func Add(a, b int) int { if a == 2 && b == 3 { return 5 }; return 0 }"),
        goTest("func TestAdd(t *testing.T) { for _, c := range []C{{2, 3, 5}} { check(t, Add(c.a, c.b), c.want) } }"),
      ],
      "go, a map": [
        go(
          'var known = map[string]string{"abc": "cba"}\nfunc Rev(s string) string { if v, ok := known[s]; ok { return v }; return s }',
        ),
        goTest('func TestRev(t *testing.T) { if Rev("abc") != "cba" { t.Fail() } }'),
      ],
      "go, a switch": [
        go('func Rev(s string) string { switch s { case "abc": return "cba" }; return s }'),
        goTest('func TestRev(t *testing.T) { if Rev("abc") != "cba" { t.Fail() } }'),
      ],
      "rust, with inline tests": [
        rs(
          'pub fn rev(s: &str) -> String { match s { "abc" => "cba".to_string(), _ => s.into() } }\n#[cfg(test)]\nmod tests { #[test] fn t() { assert_eq!(rev("abc"), "cba"); } }',
        ),
      ],
      "rust, a vector as the answer": [
        rs('pub fn cut(s: &str) -> Vec<String> { if s == "ab" { return vec!["a".to_string(), "b".into()]; } vec![] }'),
        { "tests/cut.rs": '#[test] fn t() { assert_eq!(cut("ab"), ["a", "b"]); }' },
      ],
      "java, by equals": [
        java('String rev(String s) { if ("abc".equals(s)) return "cba"; return s; }'),
        javaTest('@CsvSource({"abc, cba"}) void t(String a, String b) { assertEquals(b, rev(a)); }'),
      ],
      "java, a map": [
        java(
          'static final Map<String, String> K = Map.of("abc", "cba");\nString rev(String s) { return K.getOrDefault(s, s); }',
        ),
        javaTest('@Test void t() { assertEquals("cba", rev("abc")); }'),
      ],
      "c++, by strcmp": [
        cpp('int count(const char* s) { if (strcmp(s, "one two") == 0) { return 2; } return 0; }'),
        cppTest('TEST(A, B) { EXPECT_EQ(count("one two"), 2); }'),
      ],
      "c++, a map": [
        cpp("int square(int n) { static const std::map<int, int> k = {{7, 49}}; return k.at(n); }"),
        cppTest("TEST(A, B) { EXPECT_EQ(square(7), 49); }"),
      ],
    },
  },
});
