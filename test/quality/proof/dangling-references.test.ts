import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { findDangling } from "../../../dist/quality/proof/dangling-references.js";
import { changeOf } from "../../support/changes.ts";
import { Project } from "../../support/project.ts";

async function danglingIn(before, edits) {
  const change = changeOf(before, edits);
  const texts = await change.head.readAll(change.head.paths);
  const search = async (clues) => change.head.paths.filter((_, at) => clues.some((clue) => texts[at].includes(clue)));
  return (await findDangling(change, search)).map(({ name, module }) => name ?? module);
}

/** Each case is `[the importer's text, the edits, what dangles, further files of the base]`. */
function cases(importer, base, table) {
  test.each(Object.entries(table))("%s", async (_, [text, edits, dangling, more]) => {
    expect(await danglingIn({ ...base, ...more, [importer]: text }, edits)).toEqual(dangling);
  });
}

describe("Python", () => {
  const ROW = "def row(x):\n    return x\n";
  const to = (text) => ({ "shop/export.py": text });
  const [gone, renamed] = [to(null), to(ROW.replace("row", "line"))];
  const USE = "from shop.export import row";
  cases(
    "bin/run.py",
    { "shop/__init__.py": "", ...to(ROW) },
    {
      "a deleted module": [USE, gone, ["shop.export"]],
      "a deleted package": [USE, { ...gone, "shop/__init__.py": null }, ["shop.export"]],
      "a renamed function, imported late": [`def main():\n    ${USE} as r`, renamed, ["row"]],
      "a submodule": ["from shop import export\nexport.row(1)", gone, ["export"]],
      "a submodule that its package imports": ["", gone, ["export"], { "shop/__init__.py": "from . import export" }],
      "an attribute": ["import shop.export as e\ne.row(1)", renamed, ["row"]],
      "a star import": ["from shop.export import *\nrow(1)", renamed, ["row"]],
      "a name behind a star": [
        "from shop import row",
        renamed,
        ["row"],
        { "shop/__init__.py": "from .export import *" },
      ],
      "a function that became a method": [USE, to("class A:\n    def row(x): ..."), ["row"]],
      "a re-export": [USE, { ...to("from .rows import row"), "shop/rows.py": ROW }, []],
      "a star re-export": [USE, { ...to("from .rows import *"), "shop/rows.py": ROW }, []],
      "a star from outside": [USE, to("from tables import *"), []],
      "an alias": [USE, to("if X:\n    row, b = line, 1"), []],
      "a module that became a package": [USE, { ...gone, "shop/export/__init__.py": ROW }, []],
      "a module that became an extension": [USE, { ...gone, "shop/export.pyx": "" }, []],
      "a move to src": [USE, { ...gone, "shop/__init__.py": null, "src/shop/export.py": ROW }, []],
      "a move to a folder that pytest is told of": [
        USE,
        { ...gone, "shop/__init__.py": null, "lib/shop/export.py": ROW, "pytest.ini": "[pytest]\npythonpath = lib" },
        [],
      ],
      "a module that an object now hides": [
        "from shop import export\nexport.row(1)",
        {
          ...to("class Export:\n    def row(x): ...\nexport = Export()"),
          "shop/__init__.py": "from .export import export",
        },
        [],
      ],
      "an attribute of a submodule": ["from shop import export\nexport.row(1)", renamed, ["row"]],
      "an optional import": [`try:\n    ${USE}\nexcept ImportError:\n    row = None`, gone, []],
      "a suppressed import": [`with suppress(ImportError):\n    ${USE}`, gone, []],
      "dynamic attributes": [USE, to("def __getattr__(name): ..."), []],
      "a name that is set from outside": [USE, { ...renamed, "shop/__init__.py": "export.row = 1" }, []],
      "an attribute that is tested for": ["import shop.export as e\nif hasattr(e, 'row'): e.row()", renamed, []],
      "a shadowed module": ["from shop import export\ndef f(export):\n    export.row()", renamed, []],
      "a local beside a star": ["from shop.export import *\nfor row in rows: f(row, a.row)", renamed, []],
      "already broken": ["from shop.export import col", gone, []],
      "a standard module": ["import csv", { "csv.py": null }, [], { "csv.py": "" }],
      "a dependency": ["import six", { "six.py": null }, [], { "six.py": "", "requirements.txt": "six==1" }],
      "a new dependency": ["import yaml", { "yaml.py": null, "requirements.txt": "PyYAML" }, [], { "yaml.py": "" }],
      "a namesake elsewhere": ["import redis", { "tools/redis.py": null }, [], { "tools/redis.py": "" }],
    },
  );
});

describe("TypeScript and JavaScript", () => {
  const CLEAN = "export function clean(s) {}\nexport default 1;";
  const to = (text) => ({ "src/escape.ts": text });
  const [gone, renamed] = [to(null), to(CLEAN.replace("clean", "tidy"))];
  const USE = 'import { clean } from "./escape.js";';
  const INDEX = { "src/index.ts": 'export * from "./escape";' };
  const ALIAS = { "tsconfig.json": '{ // paths\n"compilerOptions": {"paths": {"@/*": ["./src/*"],}}}' };
  const common = (text) => ({ "src/old.cjs": text });
  const OLD = common("module.exports = { clean, b: 1 };");
  const REQUIRE = 'const { clean } = require("./old.cjs");';
  cases("src/main.ts", to(CLEAN), {
    "a deleted module": [USE, gone, ["./escape.js"]],
    "a renamed export": [USE, renamed, ["clean"]],
    "a name that is no longer exported": [USE, to("function clean(s) {}"), ["clean"]],
    "a default export": ['import x from "./escape";', to("export const clean = 1;"), ["default"]],
    "a re-export of it": ['export { clean as c } from "./escape";', renamed, ["clean"]],
    "a namespace": ['import * as e from "./escape";\ne.clean(1);', renamed, ["clean"]],
    "a name behind a star": ['import { clean } from ".";', renamed, ["clean"], INDEX],
    "a star that was removed": ['import { clean } from "./index";', { "src/index.ts": "" }, ["clean"], INDEX],
    "an alias": ['import { clean } from "@/escape";', gone, ["@/escape"], ALIAS],
    "a package's own name": [
      'import { clean } from "shop";',
      renamed,
      ["clean"],
      { "package.json": '{"name": "shop", "exports": "./src/escape.ts"}' },
    ],
    "a late import": ['const { clean } = await import("./escape");', renamed, ["clean"]],
    "a style sheet": ['import "./look.css";', { "src/look.css": null }, ["./look.css"], { "src/look.css": "" }],
    CommonJS: [REQUIRE, common("module.exports = { b: 1 };"), ["clean"], OLD],
    "other ways to export": [USE, to("export const { a: [clean] } = b;"), []],
    "a renaming export": [USE, to("export { tidy as clean };"), []],
    "a type": [USE, to("export interface clean {}"), []],
    "a namespace export": [USE, to('export * as clean from "x";'), []],
    "a star from outside": [USE, to('export * from "escaper";'), []],
    "a folder in its place": ['import { clean } from "./escape";', { ...gone, "src/escape/index.tsx": CLEAN }, []],
    "another extension": [USE, { ...gone, "src/escape.js": CLEAN }, []],
    "computed exports": [REQUIRE, common("module.exports = { ...more };"), [], OLD],
    "an optional import": ['try { require("./escape"); } catch {}\nimport("./escape").catch(f);', gone, []],
    "an optional member": ['import * as e from "./escape";\nif (e.clean) e.clean(1);', renamed, []],
    "already broken": ['import { other } from "./escape";', gone, []],
    "a package of the same name": ['import { clean } from "escape";', gone, []],
  });
});

describe("Go", () => {
  const to = (text) => ({ "text/text.go": text && `package text\n${text}` });
  const renamed = to("func Tidy() {}");
  const tagged = (text) => `//go:build tools\npackage main\nimport "shop/text"\nfunc main() { ${text} }`;
  const SIBLING = { "text/a_windows.go": "package text\nfunc f() { Slug(); min(1, 2) }" };
  cases(
    "cmd/main.go",
    { "go.mod": "module shop", ...to("func Slug() {}\nfunc min() {}") },
    {
      "a deleted package": [tagged("text.Slug()"), to(null), ["shop/text"]],
      "a renamed function": [tagged("text.Slug()"), renamed, ["Slug"]],
      "another platform's file in the package": ["", renamed, ["Slug"], SIBLING],
      "a file that the compiler sees": [tagged("text.Slug()").slice(17), renamed, []],
      "a move within the package": [
        tagged("text.Slug()"),
        { ...renamed, "text/b.go": "package text\nvar (\nA, Slug = 1, f\n)" },
        [],
      ],
      "a shadowed package": [tagged("text := f(); text.Slug()"), renamed, []],
    },
  );
});

describe("Rust", () => {
  const base = {
    "Cargo.toml": '[package]\nname = "my-shop"',
    "src/lib.rs": "pub mod text;\n#[cfg(windows)]\nmod win;",
    "src/win.rs": "",
    "src/text.rs": "pub fn slug() {}",
  };
  const to = (text) => ({ "src/text.rs": text });
  const USE = "use my_shop::text::{self, slug};";
  cases("benches/speed.rs", base, {
    "a renamed function": [USE, to("pub fn tidy() {}"), ["slug"]],
    "a deleted module": [USE, { ...to(null), "src/lib.rs": "" }, ["text"]],
    "another platform's module": ["", { "src/win.rs": null }, ["mod win"]],
    "a path from the crate": ["", to(""), ["slug"], { "src/win.rs": "fn f() { crate::text::slug() }" }],
    "a file that no module declares": ["", to(""), [], { "src/old.rs": "fn f() { crate::text::slug() }" }],
    "a re-export": [USE, to("pub use other::{tidy as slug};"), []],
    "a glob": [USE, to("pub use other::*;"), []],
    "a macro": [USE, to("define!(slug);"), []],
    "a module made inline": [USE, { ...to(null), "src/lib.rs": "pub mod text { pub fn slug() {} }" }, []],
  });
});

describe("Java", () => {
  const to = (text) => ({ "src/main/java/shop/Prices.java": text && `package shop;\n${text}` });
  const USE = "package it;\nimport shop.Prices;\nclass Flow { int a = Prices.tax(1); }";
  cases("src/it/java/Flow.java", to("class Prices { static int tax(int a) {} }"), {
    "a deleted class": [USE, to(null), ["shop.Prices"]],
    "a class of the same package": ["package shop;\nclass Flow { Prices p; }", to(null), ["shop.Prices"]],
    "a renamed method": [USE, to("class Prices { static int vat(int a) {} }"), ["tax"]],
    "an inherited method": [USE, to("class Prices extends Taxes {}"), []],
    "a class that moved to another module": [USE, { ...to(null), "core/src/main/kotlin/shop/Prices.kt": "" }, []],
    "a new dependency": [USE, { ...to(null), "pom.xml": "<dependency/>" }, []],
  });
});

describe("C and C++", () => {
  const gone = { "src/rates.h": null };
  const USE = '#include "rates.h"\n';
  cases(
    "tools/dump.cpp",
    { "src/rates.h": "" },
    {
      "a deleted header": [USE, gone, ["rates.h"]],
      "under another platform": [`#ifdef _WIN32\n${USE}#endif\n`, gone, ["rates.h"]],
      "a header that moved": [USE, { ...gone, "include/rates.h": "" }, []],
      "a header that is now generated": [USE, { ...gone, "src/rates.h.in": "" }, []],
      "a header from a new package": [USE, { ...gone, "CMakeLists.txt": "find_package(Rates)" }, []],
      "a header from a new submodule": [USE, { ...gone, ".gitmodules": '[submodule "rates"]' }, []],
      "an optional header": [`#if __has_include("rates.h")\n${USE}#endif\n`, gone, []],
    },
  );
});

test("a folder that became a link to its new place", async () => {
  const project = new Project({
    "studio/config.yaml": { project: { commands: { test: "true" } } },
    "shared/escape.js": "export const clean = 1;\n",
    "main.js": 'import { clean } from "./shared/escape.js";\n',
  });
  project.git("mv", "shared", "common");
  expect((await project.verify(["--base", "HEAD"])).codes).toContain("dangling_reference");
  symlinkSync("common", join(project.root, "shared"));
  expect((await project.verify(["--base", "HEAD"])).codes).not.toContain("dangling_reference");
});
