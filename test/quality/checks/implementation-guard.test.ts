import { cpp, go, java, py, pyTest, rs, table, ts } from "./table.ts";

const WORKS = "def total(items):\n    return sum(items)\n";
const STUB = "def refund(order):\n    raise NotImplementedError\n";
const PAYER = "class Payer:\n    def pay(self, sum):\n        raise NotImplementedError";

table("implementation-guard", {
  valid: {
    "abstract methods, protocols and empty exception classes": [
      py(`class A(ABC):\n    @abstractmethod\n    def f(self):\n        raise NotImplementedError
class P(Protocol):\n    def g(self, x): ...\nclass Oops(Exception):\n    pass`),
    ],
    "a method that a class in another file overrides": [
      { ...py(PAYER), "shop/card.py": "class Card(Payer):\n    def pay(self, sum):\n        return charge(sum)\n" },
    ],
    "a class that is not to be made, and a marker": [
      { ...java("private Cart() { throw new UnsupportedOperationException(); }"), ...go("func (T) isNode() {}") },
    ],
    "the cases that are left over": [py("def f(x):\n    if x:\n        return g(x)\n    raise NotImplementedError(x)")],
    "a deliberate no-op": [ts("export function track(event) {\n  // Intentionally does nothing.\n}")],
    "a null object": [py("class Quiet(Sink):\n    def write(self, text):\n        pass")],
    "an old stub beside new code": [py(STUB + WORKS), py(STUB)],
    "a renamed stub": [py(STUB.replace("refund", "repay")), py(STUB)],
    "a stub that moved to another file": [
      { ...py(WORKS), "shop/refunds.py": `import os\nimport re\nLIMIT = 10\nRATE = 2\n${STUB}` },
      py(WORKS + STUB),
    ],
    "a moved file": [{ "shop/cart.py": null, "shop/basket.py": STUB }, { "shop/cart.py": STUB }],
    "a fake in a test": [pyTest(STUB)],
    "a fake in Rust's inline tests": [rs("#[cfg(test)]\nmod tests {\n fn f() { todo!() }\n}")],
    "an immutable iterator": [java("@Override public void remove() { throw new UnsupportedOperationException(); }")],
    "a helper that throws": [ts('function missing(id) { throw new Error("no such todo: " + id); }')],
    "an empty constructor": [cpp("Cart::Cart(int n) : n_(n) {}\nCart::~Cart() {}")],
    "work with a wish beside it": [py("def total(items):\n    # TODO: implement caching\n    return sum(items)")],
    "a real constant with a remark": [
      ts("// For now, the limit is the same on every plan.\nexport const limit = () => 50;"),
    ],
    "a placeholder as a noun": [java('String hint() { /* The placeholder of the search box. */ return "Search"; }')],
    "another platform": [go('func Lock(f int) error { return errors.New("flock is not implemented on plan9") }')],
    "the kinds that are left over": [
      rs('pub fn size(k: u8) -> u8 { if k == 1 { return 4; } unimplemented!("kind {k}") }'),
    ],
    "a trait's default": [rs("pub trait Sink { fn flush(&mut self) {} fn seek(&self) { unimplemented!() } }")],
    "an identity": [py("def identity(x):\n    return x")],
    "a closer with nothing to close": [go("func (m *Memory) Close() error { return nil }")],
    "a virtual hook": [cpp("struct View { virtual void resized(int w) {} };")],
    "an ellipsis in prose": [
      py("def total(items):\n    # ... and the rest is summed.\n    return sum(items)"),
      py("def total(items):\n    return 0 + sum(items)"),
    ],
  },
  finds: {
    "fail stub": {
      python: [py(STUB)],
      "a method that nothing overrides": [py(PAYER)],
      "CRLF and a byte-order mark": [{ "shop/my café.py": `\uFEFF${STUB.replaceAll("\n", "\r\n")}` }],
      "a comment that owns up": [py("def refund(order):\n    # TODO: implement\n    return None")],
      typescript: [ts('export const refund = (order) => { throw new Error("Not implemented"); };')],
      "go, by panic": [go('func Refund(o int) int { panic("TODO") }')],
      rust: [rs("pub fn refund(o: u8) -> u8 { unimplemented!() }")],
      "rust, in one arm": [rs("pub fn refund(o: u8) -> u8 { match o { 0 => 0, _ => todo!() } }")],
      "c++": [cpp('int Cart::refund(int o) { (void)o; throw std::logic_error("not yet implemented"); }')],
      "a body replaced by pass": [py("def total(items):\n    pass"), py(WORKS)],
      "a body that only lost lines": [go("func Save(x int) {\n}"), go("func Save(x int) {\n\twrite(x)\n}")],
      "a body replaced by an empty value": [
        java("List<T> all() { return new ArrayList<>(); }"),
        java("List<T> all() { return db.all(); }"),
      ],
      "a remark above it": [rs("// TODO: implement\npub fn tax(cents: u32) -> u32 { 0 }")],
      "c++, an empty value": [cpp("std::vector<int> all(int o) {\n  return {};  // TODO\n}")],
      "a return in front of the body": [
        py("def save(x):\n    return\n    if x:\n        write(x)"),
        py("def save(x):\n    if x:\n        write(x)"),
      ],
      "a body replaced by a settled promise": [
        ts("function save(x) { return Promise.resolve(); }"),
        ts("function save(x) { return db.put(x); }"),
      ],
    },
    "review stub": {
      "an error in another tongue": [ts('export function refund(order) { throw new Error("noch nicht fertig"); }')],
      "a tag in another tongue": [py("def rank(items):\n    # TODO: sortieren\n    return items")],
      "a documented method that nothing overrides": [
        py('class Shape:\n    def area(self):\n        "The area."\n        raise NotImplementedError'),
      ],
      java: [java("int refund(int o) { throw new UnsupportedOperationException(); }")],
      "go, by error": [go('func Refund(o int) (int, error) { return 0, errors.New("not implemented") }')],
      "rust, by error": [rs('pub fn refund(o: u8) -> Result<u8, String> { Err("not implemented".into()) }')],
      "a rejected promise": [ts('export const refund = (o) => Promise.reject(new Error("not implemented"));')],
      "an empty body, whatever its name": [ts("export function onNoop(order) {}")],
      "a todo that says what is missing": [
        java("boolean valid(String iban) {\n// TODO: check the digits\nreturn true;\n}"),
      ],
      "an empty body is all there is": [ts("export function refund(order) {}")],
      "a test of input replaced by true": [
        ts("function valid(x) { return true; }"),
        ts("function valid(x) { return x.ok && x.n > 0; }"),
      ],
      "a body replaced by its input": [
        ts("function escape(s) { return s; }"),
        ts('function escape(s) { return s.replaceAll("<", "&lt;"); }'),
      ],
      "true in front of the body": [
        go("func Valid(x int) bool {\nreturn true\nif x > 9 { return false }\nreturn x > 0\n}"),
        go("func Valid(x int) bool {\nif x > 9 { return false }\nreturn x > 0\n}"),
      ],
      "code left out of a rewrite": [
        ts("function save(x) {\n  check(x);\n  // ... rest of the code unchanged ...\n}"),
        ts("function save(x) {\n  put(x);\n  index(x);\n}"),
      ],
    },
    "note stub": {
      "an empty body beside real work": [py(`${WORKS}def refund(order):\n    pass`)],
      "a subclass's refusal": [
        py('class Pipe(Stream):\n    def seek(self, at):\n        raise NotImplementedError("pipes have no position")'),
      ],
      "a body emptied, with a reason": [
        ts("function warm(x) {\n  // Der Cache ist fort.\n}"),
        ts("function warm(x) {\n  load(x);\n}"),
      ],
    },
  },
});
