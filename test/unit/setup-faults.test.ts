import { expect, test } from "vitest";
import { compare } from "../../dist/kernel/proof/compare.js";
import { findSetupFaults } from "../../dist/kernel/proof/setup-faults.js";
import { noteOldFailures } from "../../dist/quality/proof/shared/partly-broken.js";
import { run } from "./runs.ts";

const failing = (message, more) => ({ status: "failed", message, ...more });
const refused = (port, at = "db.test.js") => failing(`Error: connect ECONNREFUSED 127.0.0.1:${port}\n  at ${at}:3`);

function judge(old, added = {}) {
  const comparison = compare(run(old), run({ ...old, ...added }));
  const findings = [...noteOldFailures(comparison.preexisting), ...findSetupFaults(comparison, ["src/db.js"])];
  return { findings, broken: comparison.broken.map(({ test }) => test.id) };
}

test("a healthy suite gets no note", () => expect(judge({ "a > one": "passed" }).findings).toEqual([]));

test("the note counts tests and files, and gives the most frequent error first", () => {
  const [note] = judge({
    b: failing("Traceback:\n  import yaml\nE   ModuleNotFoundError: No module named 'yaml'", { cause: "load" }),
    "a > one": refused(5432),
    "a > two": refused(5433),
    "a > three": "passed",
  }).findings;
  expect(note).toMatchObject({
    code: "partly_broken",
    severity: "note",
    message: expect.stringContaining("2 tests and 1 whole test file"),
    evidence: "2 × Error: connect ECONNREFUSED 127.0.0.1:N\n1 × ModuleNotFoundError: No module named 'yaml'",
  });
});

test("a new test with the old tests' error goes to a person, and is not broken", () => {
  const { findings, broken } = judge({ "a > one": refused(5432) }, { "a > new": refused(5432) });
  expect(broken).toEqual([]);
  expect(findings[1]).toMatchObject({ code: "setup_fault", severity: "review", needs_person: true, test: "a > new" });
});

test.each([
  ["another error", refused(5432), failing("TypeError: x is not a function")],
  ["the same failed assertion", failing("AssertionError: 1 !== 2"), failing("AssertionError: 1 !== 2")],
  ["the same error from changed code", refused(5432), refused(5432, "src/db.js")],
  ["no message", failing(""), failing("")],
])("a new test with %s stays broken", (_, old, added) =>
  expect(judge({ "a > one": old }, { "a > new": added }).broken).toEqual(["a > new"]),
);

test("a regression stays one, whatever its error", () => {
  const old = { "a > one": refused(5432), "a > two": "passed" };
  expect(judge(old, { "a > two": refused(5432) }).broken).toEqual(["a > two"]);
});
