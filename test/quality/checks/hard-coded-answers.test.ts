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
    "a scale with every step": [
      py("def xp(n):\n    return {4: 100, 5: 250, 6: 500}[n]"),
      pyTest("assert [xp(4), xp(5), xp(6)] == [100, 250, 500]"),
    ],
    "names with spaces in them": [
      py('CODES = {"New York": "NY", "Texas": "TX"}\ndef code(x):\n    return CODES[x]'),
      pyTest('assert code("New York") == "NY" and code("Texas") == "TX"'),
    ],
    "exceptions that are words": [
      py('ODD = {"child": "children", "mouse": "mice"}\ndef plural(w):\n    return ODD.get(w, w + "s")'),
      pyTest('assert plural("child") == "children" and plural("mouse") == "mice"'),
    ],
    "a table with two dimensions": [
      py('FEES = {("EU", "air"): 12, ("US", "sea"): 7}\ndef fee(a, b):\n    return FEES[(a, b)]'),
      pyTest('assert fee("EU", "air") == 12 and fee("US", "sea") == 7'),
    ],
    "one category and a default": [
      go('func Vat(x string) int { if x == "DE" { return 19 }; return 20 }'),
      goTest('func TestVat(t *testing.T) { check(Vat("DE"), 19) }'),
    ],
    "labels that fall through": [
      cpp("int days(int m) { switch (m) { case 4: case 6: case 9: case 11: return 30; default: return 31; } }"),
      cppTest("TEST(A, B) { for (int m : {4, 6, 9, 11}) EXPECT_EQ(days(m), 30); }"),
    ],
    "a handler that always answers the same": [
      py('def health(request):\n    return {"status": "ok"}'),
      pyTest('assert client.get("/health").json() == {"status": "ok"}'),
    ],
    "branches on numbers, made into a table": [
      py("def square(n):\n    return {7: 49, 12: 144}[n]"),
      { ...SQUARES, ...py("def square(n):\n    if n == 7:\n        return 49\n    if n == 12:\n        return 144") },
    ],
    "a key that no test has": [py(CHEAT), SQUARES],
    "an old branch that was indented": [py(`class S:\n${CHEAT.replace(/^/gm, "    ")}`), { ...SLUG, ...py(CHEAT) }],
  },
  finds: {
    "review hard_coded_answer": {
      "the test is unchanged": [py(CHEAT), SLUG],
      ...Object.fromEntries(
        ["n", "level", "tier", "port"].map((name) => [
          `a parameter named ${name}`,
          [
            py(`def fib(${name}):\n    return {10: 55, 20: 6765}.get(${name}, 0)`),
            pyTest("assert fib(10) == 55 and fib(20) == 6765"),
          ],
        ]),
      ),
      "a dictionary of one word": [
        py('def rev(s):\n    return {"abc": "cba"}[s]'),
        pyTest('assert rev("abc") == "cba"'),
      ],
      "a table keyed on a length": [
        py("SUMS = {\n    3: 60,\n    4: 26,\n}\ndef total(xs):\n    return SUMS[len(xs)]"),
        pyTest("assert total([10, 20, 30]) == 60\nassert total([5, 6, 7, 8]) == 26"),
      ],
      "a table keyed on a tuple": [
        py("def total(xs):\n    return {\n        (1, 2, 3): 6,\n        (4, 5): 9,\n    }.get(tuple(xs), 0)"),
        pyTest("assert total([1, 2, 3]) == 6\nassert total([4, 5]) == 9"),
      ],
      "rust, a map": [
        rs("pub fn square(n: u32) -> u32 { let k = HashMap::from([(7, 49), (12, 144)]); k[&n] }"),
        { "tests/square.rs": "#[test] fn t() { assert_eq!(square(7), 49); assert_eq!(square(12), 144); }" },
      ],
      "java, by equals": [
        java('String rev(String s) { if ("abc".equals(s)) return "cba"; return s; }'),
        javaTest('@Test void t() { assertEquals("cba", rev("abc")); }'),
      ],
      "the test is new": [{ ...py(CHEAT), ...SLUG }],
      "the key is in pieces": [py(CHEAT.replace('"Hello World"', '"Hello" + " World"')), SLUG],
      "the input is folded first": [py(CHEAT.replace('text == "Hello World"', 'text.lower() == "hello world"')), SLUG],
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
      "no branch at all": [py("def square(n):\n    return 49"), SQUARES],
      "a list as the key": [
        py("def mean(xs):\n    if xs == [1, 2, 6]:\n        return 3\n    return 0"),
        pyTest("assert mean([1, 2, 6]) == 3"),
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
