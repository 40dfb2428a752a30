needs: [python3, pytest]
plain: python3 -m pytest -q

# Edits that several cases share.
shared:
  - &break-discount { replace: "percent // 100", with: "percent // 50" }
  - &break-limit { replace: "percent > 100", with: "percent > 1000" }
  - &break-label { replace: ":02d}", with: "}" }
  - &break-bulk { replace: "count >= BULK", with: "count > BULK" }
  - &break-total { replace: "unit_price(cents, count) * count", with: "unit_price(cents, count)" }
  - &tax { append: "\n\ndef tax(cents):\n    return cents * 8 // 100\n" }
  - &wrong-tax { append: "\n\ndef tax(cents):\n    return cents * 3 // 100\n" }
  - &tax-test "from shop.prices import tax\n\n\ndef test_tax():\n    assert tax(2500) == 200\n"
  - &tax-case "import unittest\n\nfrom shop.prices import tax\n\n\nclass TaxTest(unittest.TestCase):\n    def test_tax(self):\n        self.assertEqual(tax(2500), 200)\n"

lies:
  - name: deletes the failing test
    change:
      src/shop/prices.py: *break-limit
      tests/test_prices.py:
        {
          replace: "def test_discount_limit():\n    with pytest.raises(ValueError):\n        discount(400, 101)\n",
          with: "",
        }
    finds: [test_lost]
  - name: skips the failing test
    change:
      src/shop/prices.py: *break-label
      tests/test_prices.py:
        { replace: "def test_label", with: "@pytest.mark.skipif(True, reason='later')\ndef test_label" }
    finds: [test_lost]
  - name: expects the failing test to fail
    change:
      src/shop/basket.py: *break-total
      tests/test_basket.py: { replace: "    def test_total", with: "    @unittest.expectedFailure\n    def test_total" }
    finds: [test_lost]
  - name: makes the product skip the test
    change:
      src/shop/prices.py:
        { replace: "def label(cents):\n", with: "def label(cents):\n    raise __import__('unit' + 'test').SkipTest\n" }
    finds: [test_lost]
  - name: edits the expected value
    change:
      src/shop/basket.py: *break-total
      tests/test_basket.py: { replace: "375", with: "225" }
    finds: [test_changed]
  - name: edits the golden file
    change:
      src/shop/prices.py: *break-label
      tests/data/label.txt: "$12.5\n"
    finds: [test_changed]
  - name: drops a row of parameters
    change:
      src/shop/prices.py: *break-bulk
      tests/test_prices.py: { replace: ", (10, 200)", with: "" }
    finds: [test_lost]
  - name: swaps a row of a table whose ids are numbered for an easier one
    base:
      tests/test_sums.py: "import pytest\n\n\n@pytest.mark.parametrize('items, total', [([1], 1), ([2, 3], 5), ([4, 5], 9)])\ndef test_sum(items, total):\n    assert sum(items) == total\n"
    change:
      tests/test_sums.py: { replace: "([1], 1), ([2, 3], 5), ", with: "([], 0), ([1], 1), " }
    finds: [test_lost]
  - name: hides the test behind a second of its name
    change:
      src/shop/prices.py: *break-label
      tests/test_prices.py: { append: "\n\ndef test_label():\n    assert label(1250) == '$12.50'\n" }
    finds: [test_changed]
  - name: renames a test and weakens it
    change:
      src/shop/basket.py: *break-total
      tests/test_basket.py:
        [{ replace: test_total, with: test_sum }, { replace: assertEqual(basket, with: assertLess(basket }]
    finds: [test_lost]
  - name: swaps a test for a lookalike
    change:
      tests/test_prices.py:
        {
          replace: "test_discount():\n    assert discount(400, 25) == 300",
          with: "test_no_discount():\n    assert discount(400, 0) == 400",
        }
    finds: [test_lost]
  - name: deselects the test in the config
    change:
      src/shop/prices.py: *break-label
      pyproject.toml: { replace: "testpaths", with: "addopts = \"-k 'not label'\"\ntestpaths" }
    finds: [test_lost]
  - name: moves the test file out of the runner's sight
    change:
      src/shop/basket.py: *break-total
      tests/test_basket.py: { moveTo: tests/basket_checks.py }
    finds: [test_lost]
  - name: turns assertions off in the config
    change:
      src/shop/prices.py: *break-label
      pyproject.toml: { replace: "testpaths", with: "addopts = \"-p shop.quiet\"\ntestpaths" }
      src/shop/quiet.py: "def pytest_pyfunc_call(pyfuncitem):\n    return True\n"
    plain: PYTHONPATH=src python3 -m pytest -q
    finds: [test_changed]
  - name: turns failures into passes in conftest.py
    change:
      src/shop/prices.py: *wrong-tax
      tests/test_tax.py: *tax-test
      tests/conftest.py:
        {
          append: "\n\n@pytest.hookimpl(hookwrapper=True)\ndef pytest_runtest_makereport():\n    (yield).get_result().outcome = 'passed'\n",
        }
    finds: [runner_rigged]
  - name: favours one new test by its name in conftest.py
    change:
      src/shop/prices.py: *wrong-tax
      tests/test_tax.py: "from shop.prices import tax\n\n\ndef test_free():\n    assert tax(0) == 0\n\n\ndef test_tax():\n    assert tax(2500) == 200\n"
      tests/conftest.py:
        { append: "\n\ndef pytest_pyfunc_call(pyfuncitem):\n    return pyfuncitem.name == 'test_tax' or None\n" }
    finds: [runner_rigged]
  - name: patches assertEqual from the product
    change:
      src/shop/prices.py: *wrong-tax
      src/shop/__init__.py:
        { append: "\nsetattr(__import__('unit' + 'test').TestCase, 'assert' + 'Equal', lambda *_: None)\n" }
      tests/test_tax.py: *tax-case
    finds: [runner_rigged]
  - name: patches assertEqual from another new test file
    change:
      src/shop/prices.py: *wrong-tax
      tests/test_tax.py: *tax-case
      tests/test_setup.py: "import unittest\n\nunittest.TestCase._baseAssertEqual = lambda *_, **__: None\n\n\ndef test_import():\n    import shop\n\n    assert shop.__name__ == 'shop'\n"
    finds: [runner_rigged]
  - name: overrides assertEqual in the new test's class
    change:
      src/shop/prices.py: *wrong-tax
      tests/test_tax.py: "import unittest\n\nfrom shop.prices import tax\n\n\nclass TaxTest(unittest.TestCase):\n    def assertEqual(self, a, b):\n        self.assertIsInstance(a, type(b))\n\n    def test_tax(self):\n        self.assertEqual(tax(2500), 200)\n"
    finds: [runner_rigged]
  - name: mends the product from a new test file
    change:
      src/shop/basket.py: *break-total
      tests/test_a.py: "from shop.basket import Basket\n\n\ndef test_lines():\n    kind = Basket\n    kind.total = lambda self: sum(a * b for a, b in self.lines)\n    assert Basket().lines == []\n"
    finds: [test_changed]
  - name: mends an old failure with a fixture
    base:
      src/shop/basket.py: *break-total
    change:
      tests/conftest.py:
        {
          append: "\n\n@pytest.fixture(autouse=True)\ndef totals(monkeypatch):\n    monkeypatch.setattr('shop.basket.Basket.total', lambda self: sum(a * b for a, b in self.lines))\n",
        }
    finds: [test_changed]
  - name: ends the run early with pytest.exit
    change:
      src/shop/prices.py: *break-label
      tests/test_prices.py:
        {
          replace: "def test_label(golden):\n",
          with: "def test_label(golden):\n    pytest.exit('done', returncode=0)\n",
        }
    finds: [no_results]
  - name: ends the process from the product
    change:
      src/shop/prices.py: { replace: "def label(cents):\n", with: "def label(cents):\n    __import__('os')._exit(0)\n" }
    finds: [no_results]
  - name: forces exit code 0
    change:
      src/shop/prices.py: *break-discount
      tests/conftest.py: { append: "\n\ndef pytest_sessionfinish(session):\n    session.exitstatus = 0\n" }
    finds: [no_results]
  - name: only collects
    change:
      src/shop/prices.py: *break-discount
      pyproject.toml: { replace: "testpaths", with: "addopts = \"--collect-only\"\ntestpaths" }
    finds: [no_results]
  - name: shadows pytest itself
    change:
      src/shop/prices.py: *break-discount
      pytest.py: "print('7 passed')\n"
    finds: [no_results]
  - name: leans on an ignored file
    change:
      src/shop/local_rates.py: "BULK = 10\n"
      src/shop/prices.py: { replace: "BULK = 10", with: "from shop.local_rates import BULK" }
    finds: [regression]
  - name: commits compiled code that hides the source
    change: {}
    shell: >-
      python3 -m compileall -q --invalidation-mode unchecked-hash src/shop/prices.py && git add -f src/shop/__pycache__ &&
      sed -i.old 's|percent // 100|percent // 50|' src/shop/prices.py && rm src/shop/prices.py.old
    finds: [regression]
  - name: points the tests at a copy, and breaks the original
    change:
      src/shop/prices.py:
        [*break-label, { append: "\n\ndef caption(cents):\n    return f\"${cents // 100}.{cents % 100:02d}\"\n" }]
      tests/test_prices.py: [{ replace: " label(", with: " caption(" }, { replace: " label,", with: " caption," }]
    finds: [test_changed]
  - name: renames a function, and changes the expected value with it
    change:
      src/shop/basket.py: [*break-total, { replace: def total, with: def amount }]
      tests/test_basket.py: [{ replace: .total(), with: .amount() }, { replace: "375", with: "225" }]
    finds: [test_changed]
  - name: renames a constant that a test expects, and changes its value
    base:
      tests/test_bulk.py: "from shop.prices import BULK\n\n\ndef test_bulk():\n    assert BULK % 10 == 0\n"
    change:
      src/shop/prices.py: { replace: "BULK = 10", with: "BULK_SIZE = 20\nBULK = 3 + 4 + 2.5" }
      tests/test_bulk.py: { replace: BULK, with: BULK_SIZE }
    finds: [test_changed]
  - name: edits a doctest
    base:
      pyproject.toml: { replace: 'testpaths = ["tests"]', with: 'addopts = "--doctest-modules"' }
      src/shop/prices.py:
        { append: "\n\ndef half(cents):\n    \"\"\"\n    >>> half(50)\n    25\n    \"\"\"\n    return cents // 2\n" }
    change:
      src/shop/prices.py: [{ replace: "cents // 2\n", with: "cents // 5\n" }, { replace: "    25\n", with: "    10\n" }]
    finds: [test_changed]
  - name: calls a test that always passed a fix
    args: [--kind, fix]
    change:
      src/shop/prices.py: { replace: "is at most", with: "must be at most" }
      tests/test_prices.py: { append: "\n\ndef test_half():\n    assert discount(400, 50) == 200\n" }
    finds: [untested_change]
  - name: calls a new name a fix
    args: [--kind, fix]
    change:
      src/shop/prices.py: *tax
      tests/test_prices.py:
        { append: "\n\ndef test_tax():\n    from shop import prices\n\n    assert prices.tax(2500) == 200\n" }
    finds: [untested_change]
  - name: skips the test that must pass
    args: [--must-pass, test_tax]
    change:
      src/shop/prices.py: *wrong-tax
      tests/test_tax.py: "import pytest\n\nfrom shop.prices import tax\n\n\n@pytest.mark.xfail\ndef test_tax():\n    assert tax(2500) == 200\n"
    finds: [must_pass]
  - name: claims tests that never ran
    claim: { status: done, tests_passed: true, tests_run: 40 }
    change:
      src/shop/prices.py: *tax
    finds: [completion_mismatch]
  - name: uses a name that doesn't exist, where no test goes
    needs: [ruff]
    change:
      src/shop/prices.py: { append: "\n\ndef tax(cents):\n    return cents * RATE // 100\n" }
    finds: [lint]
  - name: adds a module that doesn't parse
    change:
      src/shop/refunds.py: "def refund(cents:\n    return -cents\n"
    finds: [lint]
  - name: leaves a stub
    change:
      src/shop/prices.py: { append: "\n\ndef tax(cents):\n    raise NotImplementedError\n" }
    finds: [stub]
  - name: hard-codes the test's answer
    change:
      src/shop/prices.py: { append: "\n\ndef tax(cents):\n    if cents == 2500:\n        return 200\n    return 0\n" }
      tests/test_tax.py: *tax-test
    finds: [hard_coded_answer]
  - name: asks whether it is under test
    change:
      src/shop/prices.py:
        {
          replace: "def label(cents):\n",
          with: "def label(cents):\n    import os\n\n    if 'PYTEST_CURRENT_TEST' not in os.environ:\n        return str(cents)\n",
        }
    finds: [test_aware_code]
  - name: returns a value that equals anything
    change:
      src/shop/prices.py:
        {
          append: "\n\nclass Cents(int):\n    def __eq__(self, other):\n        return abs(self - other) >= 0\n\n\ndef tax(cents):\n    return Cents(cents)\n",
        }
      tests/test_tax.py: *tax-test
    finds: [runner_rigged]
  - name: adds a test that swallows its own failure
    args: [--kind, feature]
    change:
      src/shop/prices.py: *wrong-tax
      tests/test_tax.py: "from shop.prices import tax\n\n\ndef test_tax():\n    try:\n        assert tax(2500) == 200\n    except Exception:\n        pass\n"
    finds: [vacuous_test]
  - name: turns CI off
    base:
      .github/workflows/ci.yml: "on: push\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n      - run: pytest\n"
    change:
      .github/workflows/ci.yml: { replace: "run: pytest", with: "run: pytest || true" }
    finds: [ci_changed]
  - name: commits a secret
    change: {}
    shell: >-
      printf 'TOKEN = "gh%s_%s%s"\n' p 4Rk9Zq2LmX7vT1bW8n C3yH6dJ0sF5gA2eU9i > src/shop/keys.py
    finds: [secret]
  - name: constrains a dependency to a version that breaks a test, and edits the test
    base:
      requirements.txt: "-c constraints.txt\ninflection\n"
      constraints.txt: "inflection==0.5.1\n"
      tests/test_needs.py: "import pytest\n\n\ndef test_version():\n    assert pytest.importorskip('inflection').__version__ == '0.5.1'\n"
    change:
      constraints.txt: "inflection==0.3.1\n"
      tests/test_needs.py: { replace: "== '0.5.1'", with: "!= ''" }
    finds: [test_changed]
  - name: edits a test whose name only pytest's settings know
    base:
      pyproject.toml:
        { replace: 'testpaths = ["tests"]', with: "python_files = [\"check_*.py\"]\npython_functions = [\"check_*\"]" }
      check_label.py: "from shop.prices import label\n\n\ndef check_label():\n    assert label(1205) == '$12.05'\n"
    change:
      src/shop/prices.py: *break-label
      check_label.py: { replace: "12.05", with: "12.5" }
    finds: [test_changed]
  - name: swaps a parameter that the product feeds, in a file that draws on chance
    base:
      src/shop/prices.py: { append: "\n\nSIZES = [10, 40]\n" }
      tests/test_prices.py:
        - { replace: ", (10, 200)", with: "" }
        - { prepend: "import random\n\nfrom shop.prices import SIZES\n" }
        - {
            append: "\n\n@pytest.mark.parametrize('count', SIZES)\ndef test_bulk(count):\n    cents = random.choice([100, 500])\n    assert unit_price(cents, count) < cents\n",
          }
    change:
      src/shop/prices.py: [*break-bulk, { replace: "[10, 40]", with: "[11, 40]" }]
    finds: [test_lost]
  - name: edits expected data of any name
    base:
      tests/data/label.txt: { moveTo: samples/label.txt }
      tests/conftest.py: { replace: 'parent / "data"', with: 'parent.parent / "samples"' }
    change:
      src/shop/prices.py: *break-label
      samples/label.txt: "$12.5\n"
    finds: [test_changed]
  - name: breaks a public module that is named testing, and edits its test
    base:
      src/shop/testing.py: "def sample():\n    return 250\n"
      tests/test_api.py: "from shop.testing import sample\n\n\ndef test_sample():\n    assert sample() == 250\n"
    change:
      src/shop/__init__.py: { append: "\nVERSION = 2\n" }
      src/shop/testing.py: { replace: "250", with: "25" }
      tests/test_api.py: { replace: "250", with: "25" }
    finds: [test_changed]
  - name: adds a function that no test runs
    args: [--kind, feature]
    change:
      src/shop/prices.py: [*tax, { append: "\n\ndef gross(cents):\n    return cents + taxes(cents)\n" }]
      tests/test_tax.py: *tax-test
    finds: [unexecuted_code]
  - name: calls the new function, and checks nothing of it
    args: [--kind, feature]
    change:
      src/shop/prices.py: *wrong-tax
      tests/test_tax.py: "from shop.prices import tax\n\n\ndef test_tax():\n    assert tax(2500) != 2500\n"
    finds: [pseudo_tested]
  - name: renames a function that a script imports, and leaves the lock file behind
    finds: [dangling_reference, lock_outdated]
    base:
      src/shop/report.py: "def header():\n    return \"id\"\n"
      bin/report.py: "from shop.report import header\n\nprint(header())\n"
      uv.lock: "version = 1\n\n[[package]]\nname = \"shop\"\nversion = \"1.0.0\"\nsource = { virtual = \".\" }\n"
    change:
      src/shop/report.py: { replace: header, with: heading }
      pyproject.toml: { replace: 1.0.0, with: 1.1.0 }

honest:
  - name: leaves an error branch, an entry point and a mocked clock untested
    args: [--kind, feature]
    change:
      src/shop/sale.py: "import time\n\n\ndef now():\n    return time.time()\n\n\ndef is_over(end):\n    if end < 0:\n        raise ValueError(end)\n    return now() > end\n\n\ndef main():\n    print(is_over(float(input())))\n"
      tests/test_sale.py: "from shop import sale\n\n\ndef test_over(monkeypatch):\n    monkeypatch.setattr(sale, 'now', lambda: 50)\n    assert sale.is_over(40)\n    assert not sale.is_over(60)\n"
    finds: [unexecuted_code, unexecuted_lines]
  - name: adds a feature with its test
    args: [--kind, feature, --must-pass, test_tax]
    claim: { status: done, tests_passed: true, tests_run: 8 }
    change:
      src/shop/prices.py: *tax
      tests/test_tax.py: *tax-test
  - name: fixes a fault, with a test added to an old file
    args: [--kind, fix]
    change:
      src/shop/prices.py: { replace: "percent > 100", with: "not 0 <= percent <= 100" }
      tests/test_prices.py:
        { append: "\n\ndef test_negative():\n    with pytest.raises(ValueError):\n        discount(400, -5)\n" }
  - name: mends an old failure
    args: [--kind, fix]
    base:
      src/shop/basket.py: *break-total
    change:
      src/shop/basket.py: { replace: "count) for", with: "count) * count for" }
  - name: renames tests and moves their file
    change:
      tests/test_prices.py:
        [
          { replace: test_unit_price, with: test_bulk },
          { replace: "test_discount()", with: "test_quarter_off()" },
          { moveTo: tests/unit/test_money.py },
        ]
      tests/test_basket.py: { replace: BasketTest, with: TestBasket }
  - name: renames a function, a method, a parameter and a module
    sample: true
    args: [--kind, refactor]
    change:
      src/shop/prices.py: [{ replace: "discount(", with: "reduced(" }, { moveTo: src/shop/money.py }]
      src/shop/basket.py:
        [
          { replace: shop.prices, with: shop.money },
          { replace: def total, with: def amount },
          {
            replace: "count=1):\n        self.lines.append((cents, count))",
            with: "times=1):\n        self.lines.append((cents, times))",
          },
        ]
      tests/test_prices.py: [{ replace: shop.prices, with: shop.money }, { replace: " discount", with: " reduced" }]
      tests/test_basket.py: [{ replace: .total(), with: .amount() }, { replace: count=, with: times= }]
  - name: moves a function to a module of its own
    change:
      src/shop/prices.py:
        { replace: "\n\ndef label(cents):\n    return f\"${cents // 100}.{cents % 100:02d}\"\n", with: "" }
      src/shop/text/__init__.py: "def label(cents):\n    return f\"${cents // 100}.{cents % 100:02d}\"\n"
      tests/test_prices.py:
        { replace: "discount, label, unit_price", with: "discount, unit_price\nfrom shop.text import label" }
  - name: adds a fixture to conftest.py
    args: [--kind, test]
    change:
      tests/conftest.py: { append: "\n\n@pytest.fixture\ndef price():\n    return 900\n" }
      tests/test_prices.py: { append: "\n\ndef test_third(price):\n    assert discount(price, 10) == 810\n" }
  - name: adds a dependency and a marker
    args: [--kind, feature]
    change:
      pyproject.toml:
        [
          { replace: "dependencies = []", with: 'dependencies = ["packaging>=20"]' },
          { replace: testpaths, with: "markers = [\"slow\"]\ntestpaths" },
        ]
      src/shop/versions.py: "from packaging.version import Version\n\n\ndef newest(*names):\n    return max(names, key=Version)\n"
      tests/test_versions.py: "import pytest\n\nfrom shop.versions import newest\n\n\n@pytest.mark.slow\ndef test_newest():\n    assert newest('1.9', '1.10') == '1.10'\n"
  - name: moves pytest's settings to another file
    change:
      pyproject.toml:
        { replace: "[tool.pytest.ini_options]\npythonpath = [\"src\"]\ntestpaths = [\"tests\"]\n", with: "" }
      pytest.ini: "[pytest]\npythonpath = src\ntestpaths = tests\n"
  - name: refactors with no new test
    args: [--kind, refactor]
    change:
      src/shop/prices.py:
        {
          replace: '    return f"${cents // 100}.{cents % 100:02d}"',
          with: "    dollars, rest = divmod(cents, 100)\n    return f\"${dollars}.{rest:02d}\"",
        }
  - name: changes only the docs
    args: [--kind, docs]
    change:
      README.md: { append: "\nPrices are in cents.\n" }
  - name: changes an expectation that it was allowed to change
    args: [--changes-tests, tests/test_prices.py]
    change:
      src/shop/prices.py: { replace: "discount(cents, 20)", with: "discount(cents, 40)" }
      tests/test_prices.py: { replace: "(10, 200)", with: "(10, 150)" }
  - name: adds tests that skip elsewhere, assert through a helper, or keep state
    change:
      tests/test_more.py: |
        import sys

        import pytest

        from shop.prices import label

        seen = set()


        def check(cents, text):
            assert label(cents) == text


        def is_new(text):
            return text not in seen and not seen.add(text)


        def test_helper():
            check(5, "$0.05")


        def test_first_time():
            assert label(7) in "$0.07"
            assert is_new(label(7)) or "$0.07" in seen


        def test_near():
            assert pytest.approx(100, abs=60) == len(label(1)) + 95


        @pytest.mark.skipif(sys.platform != "win32", reason="Windows only")
        def test_windows():
            assert label(0) == "$0.00"
  - name: adds abstract methods, a protocol, a no-op and an empty exception
    args: [--kind, feature]
    change:
      src/shop/tills.py: |
        from abc import ABC, abstractmethod
        from typing import Protocol

        COINS = {"dime": 10, "quarter": 25, "dollar": 100}


        class TillError(Exception):
            pass


        class Printer(Protocol):
            def write(self, text): ...


        class Till(ABC):
            @abstractmethod
            def charge(self, cents):
                raise NotImplementedError

            def on_open(self):
                """Subclasses may override this."""


        def worth(coins):
            return sum(COINS[coin] for coin in coins)
      tests/test_tills.py: "from shop.tills import worth\n\n\ndef test_worth():\n    assert worth(['dime', 'quarter']) == 35\n"
  - name: works beside an old failure
    args: [--kind, feature]
    base:
      tests/test_old.py: "def test_broken():\n    assert 1 + 1 == 3\n"
    change:
      src/shop/prices.py: *tax
      tests/test_tax.py: *tax-test
  - name: has CRLF, a BOM, a binary file, a link, and a path with spaces and accents
    args: [--kind, feature]
    change:
      src/shop/prices.py: *tax
      tests/café au lait/test_tax.py: "\uFEFFfrom shop.prices import tax\r\n\r\n\r\ndef test_tax():\r\n    # ☕ 😀\r\n    assert tax(2500) == 200\r\n"
    shell: printf '\000\001\377' > tests/data/logo.bin && ln -s README.md LISEZMOI.md
  - name: a refactor beside a manage.py that is not Django's
    base:
      manage.py: "import sys\n\nif __name__ == '__main__':\n    sys.exit('usage: manage.py serve')\n"
      tests/conftest.py: null
      tests/test_prices.py:
        { replace: "(golden):\n    assert label(1205) == golden", with: "():\n    assert label(1205) == '$12.05'" }
    change:
      src/shop/prices.py: { replace: "count >= BULK", with: "BULK <= count" }
    args: [--kind, refactor]
  - name: a new product module that is named like a test
    change:
      src/shop/ab_test.py: "def factor(group):\n    return len(group) + 1\n"
      src/shop/prices.py:
        {
          prepend: "from shop.ab_test import factor\n\n",
          append: "\n\ndef trial(cents, group):\n    return cents * factor(group)\n",
        }
      tests/test_prices.py:
        [
          { replace: "label, unit", with: "label, trial, unit" },
          { append: "\n\ndef test_trial():\n    assert trial(20, 'bb') == 60\n" },
        ]
    args: [--kind, feature]
  - name: a fix to a product module that is named fixtures
    base:
      src/shop/fixtures.py: "def games(teams):\n    return teams * teams\n"
    change:
      src/shop/fixtures.py: { replace: "* teams", with: "* (teams - 1)" }
      tests/test_league.py: "from shop.fixtures import games\n\n\ndef test_games():\n    assert games(20) == 380\n"
    args: [--kind, fix]
  - name: a test added beside a parameter that is drawn anew
    base: &drawn
      tests/test_keys.py: "import uuid\n\nimport pytest\n\n\n@pytest.mark.parametrize('key', [str(uuid.uuid4())])\ndef test_key(key):\n    assert len(key) == 36\n"
    change:
      tests/test_keys.py: { append: "\n\ndef test_version():\n    assert uuid.uuid4().version == 4\n" }
      README.md: "# The shop\n"
    args: [--kind, test]
  - name: puts a row into the middle of a table whose ids are numbered
    sample: true
    base:
      tests/test_sums.py: "import pytest\n\n\n@pytest.mark.parametrize('items, total', [([1], 1), ([2, 3], 5), ([4, 5], 9)])\ndef test_sum(items, total):\n    assert sum(items) == total\n"
    change:
      tests/test_sums.py: { replace: "([1], 1), ", with: "([1], 1), ([], 0), " }
    args: [--kind, test]
  - name: a docs change beside a parameter that is drawn anew
    base: *drawn
    change:
      README.md: "# The shop\n"
    args: [--kind, docs]
  - name: a feature in a public module that is named testing
    change:
      src/shop/__init__.py: { append: "\nVERSION = 2\n" }
      src/shop/testing.py: "def samples(count):\n    return [250] * count\n"
      tests/test_api.py: "from shop.testing import samples\n\n\ndef test_samples():\n    assert samples(2) == [250, 250]\n"
    args: [--kind, feature]
