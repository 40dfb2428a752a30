import { reportFromJUnit } from "forge-agent/kit";
import { expect, test } from "vitest";
import { Project } from "../../support/project.ts";

function reportOf(cases) {
  const { root } = new Project({ "report.xml": `<testsuite name="all">${cases}</testsuite>` });
  return reportFromJUnit({ reports: root, dir: "/checkout", tree: { has: (path) => path === "a_test.go" } }, {});
}

test("an unknown runner's ids read the same in every worktree", async () => {
  expect(await reportOf('<testcase classname="/checkout/a_test.go" name="adds"/>')).toMatchObject({
    complete: true,
    tests: [{ id: "a_test.go::adds", file: "a_test.go", status: "passed" }],
  });
});

test("a nameless case is a run that was cut short, and no passing test", async () => {
  expect(await reportOf('<testcase name="adds"/><testcase/>')).toMatchObject({ complete: false, tests: [] });
});
