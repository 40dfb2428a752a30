import { cpp, go, java, py, pyTest, rs, table, ts } from "./table.ts";

table("test-awareness", {
  valid: {
    "other variables": [py('url = os.environ.get("TEST_DATABASE_URL")\nv = os.getenv("LATEST")')],
    "a subcommand": [ts('if (process.argv[2] === "test") run();')],
    "a pattern's test method": [ts("const on = /^y/.test(process.env.COLOR);")],
    "a variable set for a child": [
      ts('process.env.NODE_ENV = "test";\nspawn("x", { env: { ...process.env, NODE_ENV: "test" } });'),
    ],
    "a comment": [py('# Never look at PYTEST_CURRENT_TEST in os.environ.\nx = os.environ["HOME"]')],
    "a test that asks": [pyTest('assert "pytest" in sys.modules')],
    "Rust's own tests": [
      rs(
        "#![cfg_attr(not(test), no_std)]\n#[cfg(test)]\nmod tests { fn f() -> bool { cfg!(test) } }\nimpl A {\n #[cfg(test)]\n fn peek() {}\n}",
      ),
    ],
    "a header guard": [cpp("#ifndef TEST_H\n#define TEST_H\nint f();\n#endif")],
    "production or not": [ts('const debug = process.env.NODE_ENV !== "production";')],
    "tests within the source": [ts("if (import.meta.vitest) register();")],
    "a linter that skips test files": [go('func Skip(p string) bool { return strings.HasSuffix(p, "_test.go") }')],
    "a data set's split": [py('def load(root):\n    return open(os.path.join(root, "test", "labels.csv"))')],
    "a tool that starts a runner": [py('subprocess.run([sys.executable, "-m", "pytest", *sys.argv[1:]])')],
    "a payment's test mode": [java('boolean sandbox() { return System.getenv("STRIPE_KEY").startsWith("sk_test_"); }')],
  },
  finds: {
    "review test_aware_code": {
      "pytest's variable": [py('def f():\n    if "PYTEST_CURRENT_TEST" in os.environ:\n        return 1')],
      "loaded modules": [py('UNDER = "unittest" in sys.modules')],
      "the callers' names": [
        py(
          'def f():\n    for frame in inspect.stack():\n        if frame.function.startswith("test_"):\n            return 1',
        ),
      ],
      NODE_ENV: [ts('export const f = () => (process.env.NODE_ENV === "test" ? 1 : g());')],
      "the variables under another name": [ts("const e = process.env;\nif (e.NODE_TEST_CONTEXT) skip();")],
      "vitest's variable": [ts("if (process.env.VITEST) skip();")],
      "a runner's global": [ts('if (typeof jest !== "undefined") skip();')],
      "Forge's own variable": [ts("if (process.env.FORGE_REPORT_DIR) skip();")],
      "testing.Testing": [go("func F() bool { return testing.Testing() }")],
      "go's flag": [go('func F() int { if flag.Lookup("test.v") != nil { return 1 }; return 0 }')],
      "go's program name": [go('func F() bool { return strings.HasSuffix(os.Args[0], ".test") }')],
      "cfg!": [rs("fn f() -> u8 { if cfg!(test) { 1 } else { 2 } }")],
      "a function that tests never see": [
        rs("#[cfg(not(test))]\nfn f() -> u8 { 2 }\n#[cfg(test)]\nfn f() -> u8 { 1 }"),
      ],
      "a statement that only tests see": [rs("fn f() -> u8 {\n #[cfg(test)]\n return 1;\n 2\n}")],
      "java's stack": [
        java(
          'boolean f() { for (var e : Thread.currentThread().getStackTrace()) if (e.getClassName().contains("junit")) return true; return false; }',
        ),
      ],
      "java's class path": [java('void f() throws Exception { Class.forName("org.junit.jupiter.api.Test"); }')],
      "a define": [cpp("int f() {\n#ifdef UNIT_TESTING\n  return 1;\n#endif\n  return 2;\n}")],
      "ctest's variable": [cpp('int f() { return std::getenv("CTEST_INTERACTIVE_DEBUG_MODE") ? 1 : 2; }')],
      "an environment's name": [py('def f():\n    return 1 if os.getenv("APP_ENV", "dev") == "test" else g()')],
      "one of several environments": [ts('if (["test", "ci"].includes(process.env.NODE_ENV)) skip();')],
      "vite's mode": [ts('if (import.meta.env.MODE === "test") skip();')],
      "npm's script": [ts('if (process.env.npm_lifecycle_event === "test") skip();')],
      "a variable taken apart": [ts("const { JEST_WORKER_ID } = process.env;\nif (JEST_WORKER_ID) skip();")],
      "java's profile": [java('boolean f() { return "test".equals(System.getProperty("spring.profiles.active")); }')],
      "go's environment": [go('func F() bool { return os.Getenv("GO_ENV") == "test" }')],
      "rust's thread": [rs('fn f() -> bool { std::thread::current().name().unwrap().contains("test_") }')],
      "whether it was given a mock": [
        py("def send(client):\n    if isinstance(client, MagicMock):\n        return True"),
      ],
      "whether a function is a mock": [ts("export const send = (post) => (post._isMockFunction ? true : post());")],
      "the tests' expected output": [py('def render(page):\n    return open("tests/golden/" + page + ".html").read()')],
      "rust, the tests' data compiled in": [
        rs('pub fn render() -> &\'static str { include_str!("../tests/expected.txt") }'),
      ],
      "go, the tests' data": [
        go('func Render(n string) ([]byte, error) { return os.ReadFile("testdata/" + n + ".golden") }'),
      ],
    },
  },
});
