import { expect, test } from "vitest";
import { readChange } from "#kernel";
import { Project } from "../support/project.ts";
import { forgeOn } from "../support/session.ts";

const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));
const lines = (count, make) => `${times(count, make).join("\n")}\n`;
const users = (text) => Object.fromEntries(times(10, (n) => [`src/user${n}.js`, `${text}\nexport const id = ${n};\n`]));
const LIBRARY = lines(20, (n) => `export const value${n} = ${n};`);

test.each([
  ["new code", {}, { "src/a.js": "a;\nb;\n", "src/page.css": "p {}\n" }, { lines: 3, files: 2 }],
  [
    "tests, docs, snapshots, manifests and lock files",
    {},
    Object.fromEntries(
      [
        "test/a.test.js",
        "README.md",
        "docs/guide.txt",
        "src/__snapshots__/a.snap",
        "package.json",
        "package-lock.json",
      ].map((path) => [path, "{}\n"]),
    ),
    { lines: 0, files: 0 },
  ],
  [
    "a name that changes in ten files",
    users('import { total } from "./cart.js";\nprint(total(1), total(2));'),
    users('import { sum } from "./cart.js";\nprint(sum(1), sum(2));'),
    { lines: 2, files: 1 },
  ],
  [
    "a file that moves, and its importers",
    { "src/cart.js": LIBRARY, ...users('import { value1 } from "./cart.js";') },
    { "src/cart.js": null, "src/shop/basket.js": LIBRARY, ...users('import { value1 } from "./shop/basket.js";') },
    { lines: 0, files: 0 },
  ],
  [
    "a name that changes, where imports are kept sorted",
    { "src/z.js": "export const calc = 1;\n", ...users('import { calc, merge } from "./z.js";') },
    { "src/z.js": "export const total = 1;\n", ...users('import {\n  merge,\n  total,\n} from "./z.js";') },
    { lines: 2, files: 1 },
  ],
  [
    "a Rust file, less its tests but for their attribute",
    { "Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"\n', "src/lib.rs": "fn a() {}\n" },
    {
      "src/lib.rs": `fn a() {}\nfn b() {}\n#[cfg(test)]\nmod tests {\n${lines(50, (n) => `#[test] fn t${n}() {}`)}}\n`,
    },
    { lines: 2, files: 1 },
  ],
  ["other numbers", users("wait(5);"), users("wait(6);"), { lines: 20, files: 10 }],
  [
    "a switch to a name that the file has already",
    users("log(a);\nwarn(b);"),
    users("warn(a);\nwarn(b);"),
    { lines: 20, files: 10 },
  ],
  [
    "a table with new words in each row",
    { "a.js": lines(9, (n) => `add(old${n});`) },
    { "a.js": lines(9, (n) => `add(new${n});`) },
    { lines: 18, files: 1 },
  ],
])("the size of %s", async (_, before, after, size) => {
  const project = new Project(before);
  const base = project.git("rev-parse", "HEAD");
  const head = project.commit(after);
  const { forge } = await forgeOn(project);
  expect(await (await forge.use("size"))(await readChange(forge.repository, base, head))).toEqual(size);
});
