import { spawnSync } from "node:child_process";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import cpp from "../../../toolchains/cpp/dialect.ts";
import go from "../../../toolchains/go/dialect.ts";
import java from "../../../toolchains/java/dialect.ts";
import { markChange } from "../../../toolchains/kit/source/markers.ts";
import python from "../../../toolchains/python/dialect.ts";
import rust from "../../../toolchains/rust/dialect.ts";
import typescript from "../../../toolchains/typescript/source/dialect.ts";
import { ROOT, tempFolder, testWith } from "../../support/project.ts";
import { changeOf } from "../python/trees.ts";

function mark(dialect, before, edits, folder = "marks") {
  const { files, base, head } = changeOf(before, edits);
  return markChange(dialect, {
    files,
    basePaths: base.paths,
    headPaths: head.paths,
    paths: Object.keys(edits),
    folder,
  });
}

/** Each prints 7, and runs every line but those that say "never". */
const PROGRAMS = [
  {
    dialect: python,
    path: "shop.py",
    tool: "python3",
    command: "python3 shop.py",
    text: `"""Prix à payer."""
from __future__ import annotations


class Cart:
    def __total(self, n):
        """The total."""
        if n < 0: raise ValueError(n)  # never
        for step in range(n):
            match step:
                case 9:
                    return 0  # never
                case _:
                    continue
            print(step)  # never
        return n + 4

    def total(self, n): return self.__total(n)

    @property  # never
    def unused(self):  # never
        return self.items  # never


assert __doc__ and Cart._Cart__total.__doc__
print(Cart().total(3))
`,
  },
  {
    dialect: typescript,
    path: "shop.ts",
    tool: "node",
    command: `node ${ROOT}node_modules/typescript/bin/tsc --strict --noImplicitReturns --noUnusedLocals --skipLibCheck --lib es2020 --target es2020 shop.ts && node shop.js`,
    text: `declare const console: { log(value: unknown): void };
class Base {}
class Cart extends Base {
  constructor(private fee: number) {
    super()
    this.fee += "é".length
  }
  set rate(value: number) { this.fee = value } // never
  total(n: number) {
    function twice(m: number) { return 2 * m }
    if (n < 0)
      throw new Error("negative") // never
    switch (n) {
      case 9:
        return 0 // never
      default:
        return twice(n) + this.fee
    }
  }
}
const add = (a: number) => (b: number) => ({ sum: a + b })
export const unused = async (n: number): Promise<number> => n + 1 // never
console.log(add(new Cart(0).total(3))?.(0).sum)
`,
  },
  {
    dialect: go,
    path: "shop.go",
    tool: "go",
    command: "go run shop.go",
    text: `package main

import "fmt"

type Cart struct{ fee int }

func (c *Cart) Total(n int) (int, error) {
	if n < 0 {
		return 0, fmt.Errorf("é %d", n) // never
	}
	switch n {
	case 9:
		return 0, nil // never
	default:
		return n + c.fee, nil
	}
}

func first[T any](all []T) (one T) { return all[0] } // never

func main() {
	total, _ := (&Cart{4}).Total(3)
	fmt.Println(total)
}
`,
  },
  {
    dialect: rust,
    path: "src/shop.rs",
    tool: "rustc",
    command: "rustc --edition 2021 shop.rs && ./shop",
    text: `#![deny(warnings)]
const fn fee() -> u32 { 4 }
fn total(n: u32) -> Result<u32, String> {
    const LIMIT: u32 = if fee() > 1 { 9 } else { 8 };
    #[allow(unused_mut)]
    let mut n = n;
    if n > LIMIT {
        return Err("é".into()); // never
    }
    match n {
        0 => Ok(fee()), // never
        _ => Ok(n + fee()),
    }
}
pub fn unused(text: &str) -> &str { text.trim() } // never
fn main() {
    let _ = unused;
    println!("{}", total(3).unwrap());
}
`,
  },
  {
    dialect: java,
    path: "src/main/java/Shop.java",
    tool: "java",
    command: "java -XX:TieredStopAtLevel=1 Shop.java",
    text: `public class Shop {
  private final int fee;
  Shop() { this(4); }
  Shop(int fee) { super(); this.fee = fee; }
  int total(int n) {
    if (n < 0)
      throw new IllegalArgumentException(); // never
    else if (n == 8)
      return 1; // never
    switch (n) {
      case 9:
        return 0; // never
      default:
        return n + fee;
    }
  }
  String unused() { return toString(); } // never
  public static void main(String[] args) {
    System.out.println(new Shop().total(3));
  }
}
`,
  },
  ...[
    ["src/shop.c", "cc", "cc -std=c11"],
    ["src/shop.cpp", "c++", "c++"],
  ].map(([path, tool, compiler]) => ({
    dialect: cpp,
    path,
    tool,
    command: `${compiler} -Wall -Wextra -Werror -o shop shop.c* && ./shop`,
    text: `#include <stdio.h>
#include <unistd.h>
#define EACH(i, n) for (int i = 0; i < n; i++)
typedef struct { int fee; } Cart;
static Cart cart(void) { Cart made = {4}; return made; }
static int total(int n) {
  int sum = cart().fee;
  if (n < 0)
    return -sum; // never
  EACH(i, n) { sum++; }
  switch (n) {
    case 9:
      return n; // never
    default:
      return sum;
  }
}
const char *unused(const char *text) { return text + 1; } // never
int main(void) {
  printf("%d\\n", total(3));
}
`,
  })),
];

for (const { dialect, path, tool, command, text } of PROGRAMS)
  testWith(tool)(`${path} works as before with markers, which show the lines that never ran`, () => {
    const [cwd, folder] = [tempFolder(), tempFolder()];
    const { markers, edits, stubs } = mark(dialect, {}, { [path]: text }, folder);
    const run = (files) => {
      writeFileSync(join(cwd, path.split("/").at(-1)), files[path]);
      const { status, stdout, stderr } = spawnSync(command, { cwd, shell: true, encoding: "utf8" });
      expect(status, stdout + stderr).toBe(0);
      return stdout.trim();
    };
    expect(run(edits)).toBe("7");
    const missed = markers.filter(({ id }) => !readdirSync(folder).includes(id));
    const never = text.split("\n").flatMap((line, index) => (line.endsWith("never") ? index + 1 : []));
    expect([...new Set(missed.flatMap(({ lines }) => lines))].sort((a, b) => a - b)).toEqual(never);
    expect(run(stubs)).toMatch(/^(0|None|undefined)$/);
  });

/** Each new function, with its exemption. */
const newFunctions = (...args) =>
  Object.fromEntries(
    mark(...args).markers.flatMap(({ starts }) => (starts?.isNew ? [[starts.name, starts.exemption ?? "none"]] : [])),
  );

test("only a new function that does work here has to be tested", () => {
  const before = {
    "a.py": "def old(x):\n    return x.a\n\ndef leaves(x):\n    return x.b\n\ndef before(x):\n    return x.c + x.d\n",
  };
  const edits = {
    "a.py": "def old(x, y):\n    return y.a\n\ndef after(x):\n    return x.c + x.d\n",
    "b.py": `import sys
def leaves(x):
    return x.b
def fresh(x):
    # sys.platform
    return x.e
class Base:
    def abstract(self):
        raise NotImplementedError
    def hook(self):
        pass
def registry():
    return read("HKLM")
def home():
    if sys.platform == "win32":
        return registry()
def start():
    print(fresh(1))
if __name__ == "__main__":
    start()
`,
  };
  expect(newFunctions(python, before, edits)).toEqual({
    after: "moved code",
    leaves: "moved code",
    fresh: "none",
    "Base.abstract": "placeholder",
    "Base.hook": "placeholder",
    registry: "platform code",
    home: "platform code",
    start: "entry point",
  });
});

test.each([
  [python, { "time_windows.py": "def f():\n    g()\n" }, { f: "none" }],
  [python, { "src/example/a.py": "def f():\n    g()\n" }, { f: "none" }],
  [go, { "a_windows.go": "package a\nfunc F() { g() }\n" }, { F: "platform code" }],
  [go, { "a.go": "//go:build cgo\n\npackage a\nfunc F() { g() }\n" }, { F: "platform code" }],
  [rust, { "src/lib.rs": "#[cfg(windows)]\nmod w;\n", "src/w.rs": "fn f() { g() }\n" }, { f: "platform code" }],
  [rust, { "src/lib.rs": "fn f() { g() }\n#[cfg(test)]\nmod tests { fn h() { f() } }\n" }, { f: "none" }],
  [
    cpp,
    {
      "a.h": "#ifndef A\n#define A\nint f() { return g(); }\n#ifdef _WIN32\nint w() { return h(); }\n#endif\n#endif\n",
    },
    { f: "none", w: "platform code" },
  ],
  [cpp, { "a.h": "#ifndef A\n// A guard.\n#define A\nint f() { return g(); }\n#endif\n" }, { f: "none" }],
  [cpp, { "a.h": "#ifdef A_IMPLEMENTATION\nint f() { return g(); }\n#endif\n" }, { f: "none" }],
  [typescript, { "a.js": "export const f = (all) => all.map((one) => one.id);\n" }, { f: "none" }],
  [
    typescript,
    {
      "a.js": "export function f() { return g(); }\n",
      "a.test.js": 'import { f } from "./a.js";\ntest("f", { skip: process.platform !== "win32" }, () => f());\n',
    },
    { f: "platform code" },
  ],
])("exemptions: %#", (dialect, edits, expected) => expect(newFunctions(dialect, {}, edits)).toEqual(expected));

test("a wrapper of the clock may be mocked, and a function with logic may not", () => {
  const { markers } = mark(
    python,
    {},
    {
      "a.py":
        "def today():\n    return date.today()\ndef is_off(day):\n    return day in OFF\ndef f():\n    return is_off(today())\n",
      "test_a.py": 'def test_f():\n    with patch("a.today"), patch("a.is_off"):\n        assert f()\n',
    },
  );
  expect(markers.map(({ starts }) => starts.isSeam)).toEqual([true, false, false]);
});

test("a new overload is new, and the old one is not", () => {
  const old = "class A {\n  int f(int a) { return g(a); }\n}\n";
  const now = old.replace("g(a); }", "h(a); }\n  int f(String a) { return k(a); }");
  const { markers } = mark(java, { "src/main/java/A.java": old }, { "src/main/java/A.java": now });
  expect(markers.map(({ starts }) => starts.isNew)).toEqual([false, true]);
});

test("a change to comments, docstrings and constants needs no marker", () => {
  const old = 'def f(x):\n    """Old."""\n    return x.a\n';
  const now = 'LIMIT = 3\ndef f(x):\n    """New."""\n    # why\n    return x.a\n';
  expect(mark(python, { "a.py": old }, { "a.py": now }).markers).toEqual([]);
});
