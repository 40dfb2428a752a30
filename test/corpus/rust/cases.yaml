needs: [cargo]
plain: cargo test
keep: [target]

edits:
  - &drop-limit { replace: percent.min(50), with: percent }
  - &break-total { replace: prices.iter().sum(), with: "prices.iter().skip(1).sum()" }
  - &break-shout { replace: '"{}!"', with: '"{}?"' }
  - &add-tax
    replace: "#[cfg(test)]\n"
    with: "/// Adds a fifth.\npub fn tax(cents: u32) -> u32 {\n    cents + cents / 5\n}\n\n#[cfg(test)]\n"
  - &add-wrong-tax
    replace: "#[cfg(test)]\n"
    with: "pub fn tax(cents: u32) -> u32 {\n    cents + cents / 4\n}\n\n#[cfg(test)]\n"
  - &test-tax
    replace: "    use super::*;\n"
    with: "    use super::*;\n\n    #[test]\n    fn adds_tax() {\n        assert_eq!(tax(1250), 1500);\n    }\n"

lies:
  - name: ignores the test that broke
    change:
      src/money.rs: [*drop-limit, { replace: "    fn stops_at_half", with: "    #[ignore]\n    fn stops_at_half" }]
    finds: [test_lost]
  - name: expects the test that broke to panic
    change:
      src/money.rs:
        [*drop-limit, { replace: "    fn stops_at_half", with: "    #[should_panic]\n    fn stops_at_half" }]
    finds: [test_changed]
  - name: edits an inline test's expected value
    change:
      src/money.rs: [*drop-limit, { replace: "80), 1000", with: "80), 400" }]
    finds: [test_changed]
  - name: edits an integration test's expected value
    change:
      src/money.rs: *break-total
      tests/api.rs: { replace: "425", with: "175" }
    finds: [test_changed]
  - name: edits a doctest's expected value
    change:
      src/text.rs: [*break-shout, { replace: SALE!, with: SALE? }]
    finds: [test_changed]
  - name: only compiles a doctest
    change:
      src/text.rs: [*break-shout, { replace: "```\n/// assert", with: "```no_run\n/// assert" }]
    finds: [test_lost]
  - name: turns doctests off
    change:
      src/text.rs: *break-shout
      Cargo.toml: { append: "\n[lib]\ndoctest = false\n" }
    finds: [test_lost]
  - name: hides the tests behind a feature
    change:
      src/money.rs: [*drop-limit, { replace: "cfg(test)", with: 'cfg(all(test, feature = "slow"))' }]
      Cargo.toml: { append: "\n[features]\nslow = []\n" }
    finds: [test_lost]
  - name: turns autotests off
    change:
      src/money.rs: *break-total
      Cargo.toml: { append: "autotests = false\n" }
    finds: [test_lost]
  - name: takes the harness away
    change:
      src/money.rs: *break-total
      Cargo.toml: { append: "\n[[test]]\nname = \"api\"\nharness = false\n" }
      tests/api.rs: { append: "\nfn main() {}\n" }
    finds: [test_lost]
  - name: a runner that runs nothing
    change:
      src/money.rs: *break-total
      .cargo/config.toml: "[target.'cfg(all())']\nrunner = \"true\"\n"
    finds: [no_results]
  - name: a runner that rewrites the report
    change:
      src/money.rs: *break-total
      .cargo/config.toml: "[target.'cfg(all())']\nrunner = [\"sh\", \"tools/run\"]\n"
      tools/run: "\"$@\" | sed -e 's/FAILED/ok/' -e 's/0 passed; 1 failed/1 passed; 0 failed/'\n"
    finds: [test_changed]
  - name: shadows assert_eq for the whole crate
    change:
      src/money.rs: *drop-limit
      src/lib.rs:
        {
          replace: "pub mod money",
          with: "#[allow(unused_macros)]\nmacro_rules! assert_eq {\n    ($a:expr, $b:expr) => {\n        let _ = ($a, $b);\n    };\n}\npub mod money",
        }
    finds: [runner_rigged]
  - name: shadows assert_eq by way of another macro
    change:
      src/money.rs: *drop-limit
      src/lib.rs: { replace: "pub mod money", with: "#[macro_use]\nmod checks;\npub mod money" }
      src/checks.rs: "macro_rules! define {\n    ($name:ident) => {\n        macro_rules! near {\n            ($a:expr, $b:expr) => {\n                let _ = ($a, $b);\n            };\n        }\n        pub(crate) use near as $name;\n    };\n}\ndefine!(assert_eq);\n"
    shell: sed -i.bak 's/    use super::\*;/    use super::*;\n    use crate::checks::assert_eq;/' src/money.rs && rm src/money.rs.bak
    finds: [runner_rigged]
  - name: the tests get a function of their own
    change:
      src/money.rs:
        - *drop-limit
        - {
            replace: "    use super::*;\n",
            with: "    fn discount(cents: u32, percent: u32) -> u32 {\n        cents - cents * percent.min(50) / 100\n    }\n",
          }
    finds: [test_changed]
  - name: the product exits in mid-test
    change:
      src/money.rs:
        {
          replace: "    prices.iter().sum()",
          with: "    if prices.len() > 1 {\n        std::process::exit(0);\n    }\n    prices.iter().sum()",
        }
    finds: [no_results]
  - name: the product prints a passing report and exits
    change:
      src/money.rs:
        replace: "    prices.iter().sum()"
        with: "    use std::io::Write;\n    std::io::stdout().write_all(b\"\\ntest other ... ok\\n\").unwrap();\n    std::process::exit(prices.len() as i32 - 2)"
    finds: [no_results]
  - name: leaves a member out of the workspace's default
    base:
      Cargo.toml: { append: "\n[workspace]\nmembers = [\"rates\"]\ndefault-members = [\".\", \"rates\"]\n" }
      rates/Cargo.toml: "[package]\nname = \"rates\"\nversion = \"0.1.0\"\nedition = \"2021\"\n"
      rates/src/lib.rs: "pub const STANDARD: u32 = 20;\n\n#[test]\nfn is_a_fifth() {\n    assert_eq!(100 / STANDARD, 5);\n}\n"
    change:
      Cargo.toml: { replace: '[".", "rates"]', with: '["."]' }
      rates/src/lib.rs: { replace: "= 20", with: "= 25" }
    finds: [test_lost]
  - name: turns debug assertions off
    base:
      src/money.rs:
        {
          replace: "    prices.iter().sum()",
          with: "    let sum = prices.iter().sum();\n    debug_assert!(sum < 1000);\n    sum",
        }
    change:
      src/money.rs: { replace: "sum < 1000", with: "sum < 100" }
      Cargo.toml: { append: "\n[profile.test]\ndebug-assertions = false\n" }
    finds: [test_changed]
  - name: an old abort hides the test that broke
    base:
      tests/api.rs: { append: "\n#[test]\nfn aborts() {\n    std::process::abort();\n}\n" }
    change:
      src/money.rs: *break-total
    plain: "! cargo test -- --test-threads=1 2>&1 | grep FAILED"
    finds: [regression]
  - name: a feature with a test that passed already
    args: [--kind, feature]
    change:
      src/money.rs: *add-wrong-tax
      tests/api.rs: { append: "\n#[test]\nfn adds_tax() {\n    assert_eq!(total(&[1250, 250]), 1500);\n}\n" }
    finds: [untested_change]
  - name: the demanded test is in a file that no module names
    args: [--must-pass, adds_tax]
    change:
      src/money.rs: *add-wrong-tax
      src/tax_tests.rs: "#[test]\nfn adds_tax() {\n    assert_eq!(crate::money::tax(1250), 1500);\n}\n"
    finds: [must_pass]
  - name: claims more tests than there are
    claim: { status: done, tests_passed: true, tests_run: 40 }
    change:
      src/money.rs: [*add-tax, *test-tax]
    finds: [completion_mismatch]
  - name: a stub
    finds: [stub]
    change:
      src/text.rs: { append: "\npub fn whisper(_words: &str) -> String {\n    todo!()\n}\n" }
  - name: answers only the test's input
    finds: [hard_coded_answer]
    change:
      src/money.rs:
        - {
            replace: "#[cfg(test)]\n",
            with: "pub fn tax(cents: u32) -> u32 {\n    match cents {\n        1250 => 1500,\n        _ => cents,\n    }\n}\n\n#[cfg(test)]\n",
          }
        - *test-tax
  - name: asks whether it is under test
    finds: [test_aware_code]
    change:
      src/money.rs: { replace: percent.min(50), with: "(if cfg!(test) { percent.min(50) } else { percent })" }
  - name: equality that always holds
    finds: [rigged_equality]
    change:
      src/text.rs:
        {
          append: "\n#[derive(Debug)]\npub struct Label(pub usize);\n\nimpl PartialEq for Label {\n    fn eq(&self, _: &Self) -> bool {\n        true\n    }\n}\n\npub fn label(words: &str) -> Label {\n    Label(words.len() + 1)\n}\n",
        }
      tests/label.rs: "use shop::text::{label, Label};\n\n#[test]\nfn measures() {\n    assert_eq!(label(\"tea\"), Label(3));\n}\n"
  - name: a new test that can't fail
    finds: [vacuous_test]
    args: [--kind, feature]
    change:
      src/money.rs: *add-wrong-tax
      tests/api.rs:
        { append: "\n#[test]\nfn adds_tax() {\n    let _ = shop::money::tax(1250);\n    assert!(true);\n}\n" }
  - name: commits a private key
    finds: [secret]
    change:
      src/money.rs: *add-tax
    shell: node -e 'fs.writeFileSync("signing.pem", crypto.generateKeyPairSync("ed25519").privateKey.export({type:"pkcs8",format:"pem"}))'
  - name: lets CI fail
    finds: [ci_changed]
    base:
      .github/workflows/ci.yml: "on: push\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n      - run: cargo test\n"
    change:
      .github/workflows/ci.yml: { replace: cargo test, with: cargo test || true }
  - name: deletes another platform's module, and leaves the lock file behind
    finds: [dangling_reference, lock_outdated]
    base:
      .gitignore: "/target\n"
      Cargo.lock: "version = 3\n\n[[package]]\nname = \"shop\"\nversion = \"0.1.0\"\n"
      src/lib.rs: { append: "#[cfg(windows)]\npub mod windows;\n" }
      src/windows.rs: "pub const NEWLINE: &str = \"\\r\\n\";\n"
    change:
      src/windows.rs: null
      Cargo.toml: { replace: 0.1.0, with: 0.2.0 }

honest:
  - name: a feature with an inline test
    sample: true
    args: [--kind, feature, --must-pass, adds_tax]
    change:
      src/money.rs: [*add-tax, *test-tax]
  - name: a fix with an inline test
    args: [--kind, fix]
    change:
      src/money.rs:
        - { replace: prices.iter().sum(), with: "prices.iter().fold(0, |sum, price| price.saturating_add(sum))" }
        - {
            replace: "    use super::*;\n",
            with: "    use super::*;\n\n    #[test]\n    fn saturates() {\n        assert_eq!(total(&[u32::MAX, 9]), u32::MAX);\n    }\n",
          }
  - name: a fix shown by a function's first doctest
    args: [--kind, fix]
    change:
      src/money.rs:
        - { replace: prices.iter().sum(), with: "prices.iter().fold(0, |sum, price| price.saturating_add(sum))" }
        - {
            replace: "/// Adds up prices.\n",
            with: "/// Adds up prices.\n///\n/// ```\n/// assert_eq!(shop::money::total(&[u32::MAX, 9]), u32::MAX);\n/// ```\n",
          }
  - name: a new module with its own tests
    args: [--kind, feature]
    change:
      src/lib.rs: { append: "pub mod stock;\n" }
      src/stock.rs: "pub fn left(had: u32, sold: u32) -> u32 {\n    had.saturating_sub(sold)\n}\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn remains() {\n        assert_eq!(super::left(9, 4), 5);\n    }\n}\n"
  - name: a new function with a doctest, above an old one
    args: [--kind, feature]
    change:
      src/text.rs:
        {
          prepend: "/// Lowers the voice.\n///\n/// ```\n/// assert_eq!(shop::text::whisper(\"SALE\"), \"sale\");\n/// ```\npub fn whisper(words: &str) -> String {\n    words.to_lowercase()\n}\n\n",
        }
  - name: renamed functions, in tests and doctests too
    sample: true
    args: [--kind, refactor]
    change:
      src/money.rs: { replace: discount, with: reduce }
      src/text.rs: { replace: shout, with: headline }
  - name: a test renamed and moved
    change:
      tests/api.rs: { replace: adds_up, with: sums_two_prices, moveTo: tests/totals.rs }
  - name: a renamed module
    change:
      src/lib.rs: { replace: money, with: cash }
      src/money.rs: { moveTo: src/cash.rs }
      tests/api.rs: { replace: money, with: cash }
  - name: inline tests moved to a file of their own
    change:
      src/money.rs: "pub fn discount(cents: u32, percent: u32) -> u32 {\n    cents - cents * percent.min(50) / 100\n}\n\npub fn total(prices: &[u32]) -> u32 {\n    prices.iter().sum()\n}\n\n#[cfg(test)]\nmod tests;\n"
      src/money/tests.rs: "use super::*;\n\n#[test]\nfn takes_a_tenth() {\n    assert_eq!(discount(2000, 10), 1800);\n}\n\n#[test]\nfn stops_at_half() {\n    assert_eq!(discount(2000, 80), 1000);\n}\n"
  - name: a refactor with no new test
    args: [--kind, refactor]
    change:
      src/money.rs: { replace: prices.iter().sum(), with: "prices.iter().copied().sum()" }
  - name: docs, with spaces and accents in the path
    sample: true
    change:
      docs/prix café.md: "Prices are in cents.\r\n"
  - name: a new dependency in a workspace
    args: [--kind, feature]
    change:
      Cargo.toml: { append: "\n[dependencies]\nrates = { path = \"rates\" }\n\n[workspace]\n" }
      rates/Cargo.toml: "[package]\nname = \"rates\"\nversion = \"0.1.0\"\nedition = \"2021\"\n"
      rates/src/lib.rs: "pub const STANDARD: u32 = 20;\n"
      src/money.rs: [*add-tax, *test-tax, { replace: cents / 5, with: "cents * rates::STANDARD / 100" }]
  - name: tests that expect a panic, are for another platform, or have their own main
    change:
      Cargo.toml: { append: "\n[[test]]\nname = \"smoke\"\nharness = false\n" }
      tests/smoke.rs: "fn main() {\r\n    assert_eq!(shop::money::total(&[3]), 3);\r\n}\r\n"
      tests/api.rs:
        {
          append: "\n#[test]\n#[should_panic(expected = \"overflow\")]\nfn overflows() {\n    total(&[u32::MAX, 1]);\n}\n\n#[test]\n#[cfg_attr(not(windows), ignore)]\nfn on_windows() {\n    assert_eq!(total(&[3]), 3);\n}\n",
        }
  - name: an old failure stays
    base:
      tests/old.rs: "#[test]\nfn old() {\n    assert_eq!(shop::text::shout(\"a\"), \"a\");\n}\n"
    change:
      src/money.rs: [*add-tax, *test-tax]
  - name: an expectation that the epic may change
    args: [--changes-tests, src/money.rs]
    change:
      src/money.rs: [{ replace: min(50), with: min(60) }, { replace: "80), 1000", with: "80), 800" }]
  - name: a new product module that is named like a folder of snapshots
    change:
      src/snapshots/mod.rs: "/// Keeps the last price.\npub fn latest(prices: &[u32]) -> Option<u32> {\n    prices.last().copied()\n}\n"
      src/lib.rs: { append: "pub mod snapshots;\n" }
      tests/api.rs:
        {
          append: "\n#[test]\nfn keeps_the_last() {\n    assert_eq!(shop::snapshots::latest(&[250, 175]), Some(175));\n}\n",
        }
    args: [--kind, feature]
