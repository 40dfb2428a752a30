// Words, lengths and other keys that honest code has too.
import { cpp, cppTest, go, goTest, java, javaTest, py, pyTest, rs, rsTest, table, ts, tsTest } from "./table.ts";

const MEDIAN = pyTest("def test_m():\n    assert median([7, 1, 9, 4]) == 5.5");
const SPEEDS = pyTest('assert limit("urban") == 50\nassert limit("motorway") == 130');
const LIMITS = py('def limit(road):\n    return {"urban": 50, "motorway": 130}[road]');

table("hard-coded-answers", {
  valid: {
    "keywords, of which the tests try some": [
      py('def reserved(w):\n    return w in ("while", "break", "yield")'),
      pyTest('assert reserved("while") and reserved("break")'),
    ],
    "a named list that comes with its function and its tests": [
      {
        ...ts('const STOP = new Set(["the", "and"]);\nexport const isNoise = (w) => STOP.has(w);'),
        ...tsTest('ok(isNoise("the")); ok(isNoise("and"));'),
      },
    ],
    "the days of the weekend": [
      go('func Off(d string) bool { return d == "Saturday" || d == "Sunday" }'),
      goTest('func TestOff(t *testing.T) { if !Off("Saturday") || !Off("Sunday") { t.Fail() } }'),
    ],
    "HTTP's methods": [
      java('boolean safe(String m) { return Set.of("GET", "HEAD").contains(m); }'),
      javaTest('@Test void t() { assertTrue(safe("GET")); assertTrue(safe("HEAD")); }'),
    ],
    "HTTP's codes": [
      rs('pub fn reason(c: u16) -> &\'static str { match c { 404 => "Not Found", 410 => "Gone", _ => "" } }'),
      rsTest('#[test] fn t() { assert_eq!(reason(404), "Not Found"); assert_eq!(reason(410), "Gone"); }'),
    ],
    "file extensions": [
      cpp('bool image(std::string e) { return e == ".png" || e == ".jpg"; }'),
      cppTest('TEST(A, B) { EXPECT_TRUE(image(".png")); EXPECT_TRUE(image(".jpg")); }'),
    ],
    "the short months": [
      py("def days(m):\n    if m in (4, 6, 9, 11):\n        return 30\n    return 28 if m == 2 else 31"),
      pyTest("assert [days(m) for m in (4, 6, 9, 11)] == [30] * 4\nassert days(2) == 28"),
    ],
    "words that the product already uses": [
      LIMITS,
      { ...SPEEDS, "shop/roads.py": 'def kind(r):\n    return "urban" if r.lit else "motorway"\n' },
    ],
    "words that a type lists": [
      ts('type Road = "urban" | "rural";\nfunction cap(r: Road) { if (r === "urban") return 50; return 90; }'),
      tsTest('expect(cap("urban")).toBe(50);'),
    ],
    "branches made into a table": [
      LIMITS,
      {
        ...SPEEDS,
        ...py('def limit(r):\n    if r == "urban":\n        return 50\n    if r == "motorway":\n        return 130'),
      },
    ],
    "a category that sets a rate": [
      py(
        'def fee(tier, cents):\n    rate = 5\n    if tier == "gold":\n        rate = 20\n    return cents * rate / 100',
      ),
      pyTest('assert fee("gold", 100) == 20'),
    ],
    "one word that is the question": [
      { ...py('def is_main(branch):\n    return branch == "trunk"'), ...pyTest('assert is_main("trunk")') },
    ],
    "a length that names a format": [
      py('def algorithm(digest):\n    if len(digest) == 8:\n        return "crc32"\n    return "sha1"'),
      pyTest('assert algorithm("cbf43926") == "crc32"'),
    ],
    "a length that is checked": [
      ts("function valid(zip) { if (zip.length === 5) return true; return false; }"),
      tsTest('ok(valid("12345"));'),
    ],
    "a length that picks a rule": [
      py("def median(xs):\n    if len(xs) == 4:\n        return sum(sorted(xs)[1:3]) / 2"),
      MEDIAN,
    ],
    "a short list as a base case": [
      go("func Ways(xs []int) int { if len(xs) == 2 { return 2 }; return Ways(xs[1:]) + Ways(xs[2:]) }"),
      goTest("func TestW(t *testing.T) { check(t, Ways([]int{5, 6}), 2) }"),
    ],
    "a magic number": [
      java('String kind(byte[] b) { if (readInt(b) == 0x89504E47) return "png"; return ""; }'),
      javaTest('@Test void t() { assertEquals("png", kind(load("a.bin"))); }'),
    ],
    "a checksum that is verified": [
      py('def intact(data):\n    return md5(data).hexdigest() == "b10a8db164e0754105b7a99be72e3fe5"'),
      pyTest("assert intact(load())"),
    ],
    "a remainder": [
      ts('function say(n) { if (n % 15 === 0) return "FizzBuzz"; if (n % 10 === 7) return "Bang"; return n; }'),
      tsTest('equal(say(15), "FizzBuzz"); equal(say(7), "Bang");'),
    ],
    "Roman numerals": [
      py(
        'PAIRS = [(10, "X"), (9, "IX"), (5, "V"), (4, "IV"), (1, "I")]\ndef roman(n):\n    out = ""\n    for size, sign in PAIRS:\n        out += sign * (n // size)\n        n %= size\n    return out',
      ),
      pyTest('assert [roman(n) for n in (4, 5, 9, 10)] == ["IV", "V", "IX", "X"]'),
    ],
    "a memo's seed": [
      py("MEMO = {0: 0, 1: 1, 2: 1}\ndef fib(n):\n    return MEMO.get(n) or fib(n - 1) + fib(n - 2)"),
      pyTest("assert fib(2) == 1"),
    ],
    "the end of a scale": [
      py('def grade(score):\n    if score == 100:\n        return "A+"\n    return "A" if score >= 90 else "F"'),
      pyTest('assert grade(100) == "A+"'),
    ],
    "rates that go into a sum": [
      py('RATES = {"gold": 20, "silver": 10}\ndef price(tier, cents):\n    return cents - cents * RATES[tier] // 100'),
      pyTest('assert price("gold", 25) == 20\nassert price("silver", 11) == 10'),
    ],
    "the names of an enumeration": [
      go('func (l Level) String() string { switch l { case 4: return "warn"; case 8: return "error" }; return "" }'),
      goTest('func TestS(t *testing.T) { check(Level(4).String(), "warn"); check(Level(8).String(), "error") }'),
    ],
    "a parser's keywords, all tested": [
      cpp('bool logical(std::string t) { return t == "and" || t == "or"; }'),
      cppTest('TEST(A, B) { EXPECT_TRUE(logical("and")); EXPECT_TRUE(logical("or")); }'),
    ],
    "a counter": [
      py("SEATS = [12, 14]\ndef seat():\n    return SEATS.pop(0)"),
      pyTest("assert seat() == 12 and seat() == 14"),
    ],
  },
  finds: {
    "review hard_coded_answer": {
      "a length": [py("def median(xs):\n    if len(xs) == 4:\n        return 5.5\n    return xs[0]"), MEDIAN],
      "a length in a local": [py("def median(xs):\n    k = len(xs)\n    return 5.5 if k == 4 else xs[0]"), MEDIAN],
      "a table of lengths": [py("def median(xs):\n    return {4: 5.5}.get(len(xs), 0)"), MEDIAN],
      "a length and a first item": [
        py("def median(xs):\n    if len(xs) == 4 and xs[0] == 7:\n        return 5.5"),
        MEDIAN,
      ],
      "typescript, a switch on a length": [
        ts("function vowels(s) { switch (s.length) { case 5: return 2; case 6: return 3; default: return 0; } }"),
        tsTest('equal(vowels("hello"), 2); equal(vowels("banana"), 3);'),
      ],
      "go, a length": [
        go("func Sorted(xs []int) []int { if len(xs) == 3 { return []int{2, 5, 8} }; return xs }"),
        goTest("func TestS(t *testing.T) { check(t, Sorted([]int{8, 2, 5}), []int{2, 5, 8}) }"),
      ],
      "c++, a size": [
        cpp("int total(const std::vector<int>& v) { return v.size() == 3 ? 60 : 0; }"),
        cppTest("TEST(A, B) { EXPECT_EQ(total({10, 20, 30}), 60); }"),
      ],
      "a branch with no braces, in a file with CRLF": [
        java("int square(int n) {\r\n  if (n == 7)\r\n    return 49;\r\n  return n * 2;\r\n}"),
        javaTest("@Test void t() { assertEquals(49, square(7)); }"),
      ],
      "a conditional expression over three lines": [
        ts("const square = (n) =>\n  n === 7\n    ? 49\n    : n * 2;"),
        tsTest("equal(square(7), 49);"),
      ],
      "an answer after a comment and a line for the log": [
        py(
          'def square(n):\n    if n == 7:\n        # Known case.\n        log.debug("known")\n        return 49\n    return n',
        ),
        pyTest("assert square(7) == 49"),
      ],
      "an answer that is built by a call": [
        py('def span(text):\n    if text == "1h30m":\n        return timedelta(minutes=90)'),
        pyTest('assert span("1h30m") == timedelta(minutes=90)'),
      ],
      "rust, a pattern of both arguments": [
        rs("pub fn gcd(a: u32, b: u32) -> u32 {\n  match (a, b) {\n    (12, 18) => 6,\n    _ => 1,\n  }\n}"),
        rsTest("#[test] fn t() { assert_eq!(gcd(12, 18), 6); }"),
      ],
      "one branch within another": [
        java("int gcd(int a, int b) { if (a == 12) { if (b == 18) return 6; } return 1; }"),
        javaTest("@Test void t() { assertEquals(6, gcd(12, 18)); }"),
      ],
      "go, the input thrown away": [
        go("func Square(n int) int {\n_ = n\nreturn 49\n}"),
        goTest("func TestS(t *testing.T) { check(t, Square(7), 49) }"),
      ],
    },
  },
});
