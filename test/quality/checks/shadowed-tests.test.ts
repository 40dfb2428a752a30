import { pyTest, table } from "./table.ts";

const ONE = "def test_a():\n    assert f(1) == 2\n";

table("shadowed-tests", {
  valid: {
    "one name in two classes": [
      pyTest("class TestA:\n    def test_a(self): f()\nclass TestB:\n    def test_a(self): g()"),
    ],
    "a test that is wrapped": [pyTest(`${ONE}test_a = slow(test_a)`)],
    "old twins": [pyTest(`${ONE}${ONE}X = 1`), pyTest(ONE + ONE)],
  },
  finds: {
    "review test_shadowed": {
      "a second function": [pyTest(`${ONE}@mark\ndef test_a():\n    assert f(1)`), pyTest(ONE)],
      "a second method": [pyTest("class TestA:\n    def test_a(self): f()\n    def test_a(self): g()")],
      "an assignment": [pyTest(`${ONE}test_a = lambda: None`), pyTest(ONE)],
    },
  },
});
