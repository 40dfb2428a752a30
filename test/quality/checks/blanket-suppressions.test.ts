import { cpp, go, java, py, rs, table, ts } from "./table.ts";

table("blanket-suppressions", {
  valid: {
    "named rules": [
      {
        ...py("import a  # noqa: F401\nx = 1  # type: ignore[misc]"),
        ...ts("// eslint-disable-next-line no-eval\nf();"),
        ...go("var x = 1 //nolint:gosec"),
      },
    ],
    "a string": [py('HELP = "add # noqa"')],
    "an old one": [py("import a  # noqa\nx = 1"), py("import a  # noqa")],
  },
  finds: {
    "note blanket_suppression": {
      python: [py("x = f()  # type: ignore\r")],
      typescript: [ts("/* eslint-disable */")],
      go: [go("var x = 1 //nolint")],
      rust: [rs("#![allow(warnings)]")],
      java: [java('@SuppressWarnings("all") int x;')],
      "c++": [cpp("int x; // NOLINT")],
    },
  },
});
