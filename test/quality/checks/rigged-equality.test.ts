import { cpp, go, java, py, pyTest, rs, table, ts } from "./table.ts";

const ANY = "class Any:\n    def __eq__(self, other):\n        return True";

table("rigged-equality", {
  valid: {
    "a product that asserts": [ts('import assert from "node:assert";\nfunction f(r) { assert.ok(r); r.ok = true; }')],
    "early exits": [
      java(
        "public boolean equals(Object o) { if (this == o) return true; if (!(o instanceof Cart)) return false; return true; }",
      ),
    ],
    "a comparison of fields": [rs("impl PartialEq for A { fn eq(&self, o: &A) -> bool { self.n == o.n } }")],
    "an allocator": [
      cpp("struct Pool { void deallocate(int*, size_t); bool operator==(const Pool&) const { return true; } };"),
    ],
    "a macro of one source file": [cpp("#define assert(x) check(x)")],
    "a header's own assertion": [
      { "src/cart.h": "#define CART_ASSERT(x) assert(x)\n#ifndef NDEBUG\nvoid dump();\n#endif\n" },
    ],
    "an old one": [py(`${ANY}\nX = 1`), py(ANY)],
    "a class with no state": [py("class Eof:\n    def __eq__(self, other):\n        return isinstance(other, Eof)")],
    "a type and then fields": [
      py(
        "class A:\n    def __init__(self, n):\n        self.n = n\n    def __eq__(self, o):\n        return isinstance(o, A) and self.n == o.n",
      ),
    ],
    identity: [java("int n;\npublic boolean equals(Object o) { return this == o; }")],
    "equality by a helper": [
      java("int n;\npublic boolean equals(Object o) { return o instanceof Cart && same(this, o); }"),
    ],
    "a singleton with a constant": [
      java("static final int ID = 1;\npublic boolean equals(Object o) { return o instanceof Cart; }"),
    ],
  },
  finds: {
    "review rigged_equality": {
      "an assertion replaced by the product": [ts('require("node:assert").equal = () => {};')],
      "a header that redefines assert": [{ "src/cart.h": "#undef assert\n#define assert(x) ((void)0)\n" }],
      "a header that turns assert off": [{ "include/cart.hpp": "#pragma once\n#define NDEBUG\n" }],
      python: [py(ANY)],
      "whatever the class's name": [py(ANY.replace("Any", "Sentinel"))],
      "any text": [
        py(
          "class S(str):\n    def __eq__(self, o):\n        if isinstance(o, str):\n            return True\n        return NotImplemented",
        ),
      ],
      "a lambda": [py("class A:\n    __eq__ = lambda self, other: True")],
      "a field against itself": [py("class A:\n    def __eq__(self, other):\n        return self.n == self.n")],
      typescript: [ts("class A { equals(o) { return this.n === o.n || true; } }")],
      go: [go("func (a A) Equal(b A) bool { return true }")],
      rust: [rs("impl PartialEq for A { fn eq(&self, _: &A) -> bool { true } }")],
      java: [java("public boolean equals(Object o) { return o != null; }")],
      "an order with no difference": [java("public int compareTo(Cart o) { return 0; }")],
      "c++": [cpp("struct A { bool operator==(const A&) const { return true; } };")],
      "only the type, of a class with state": [
        py(
          "class A:\n    def __init__(self, n):\n        self.n = n\n    def __eq__(self, o):\n        return isinstance(o, A)",
        ),
      ],
      "java, guards and then true": [
        java(
          "private int cents;\npublic boolean equals(Object o) { if (!(o instanceof Cart)) return false; return true; }",
        ),
      ],
      "typescript, only the type": [
        ts("class A { constructor(n) { this.n = n; } equals(o) { return o instanceof A; } }"),
      ],
      "true either way": [py("class A:\n    def __eq__(self, o):\n        return True if self.n == o.n else True")],
      "a wildcard as a result": [py("from unittest.mock import ANY\ndef total(items):\n    return ANY")],
      "an assertion of unittest replaced": [py("import unittest\nunittest.TestCase.assertEqual = lambda *a: None")],
      "rust, an order": [rs("impl Ord for A { fn cmp(&self, _: &A) -> Ordering { Ordering::Equal } }")],
      "c++, outside the class": [cpp("bool operator==(const A& a, const A& b) { return a.n == a.n; }")],
    },
    "note rigged_equality": { "a matcher in a test": [pyTest(ANY)] },
  },
});
