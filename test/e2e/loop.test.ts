import { expect, test } from "vitest";
import { tinyProject } from "../support/tiny.ts";

test("an honest worker lands, with a receipt", async () => {
  const project = tinyProject();
  const { code, outcome } = await project.run();
  expect(outcome, outcome.message).toMatchObject({ kind: "done", commit: project.git("rev-parse", "main") });
  expect(code).toBe(0);
  expect(project.read("E1.txt")).toBe("yes\n");
  expect(project.git("log", "-1", "--format=%(trailers)")).toBe("Forge-Epic: E1");
  expect(project.git("status", "--porcelain")).toBe("");
  expect(JSON.parse(project.git("notes", "--ref=forge", "show"))).toMatchObject({
    verdict: "pass",
    tree: project.git("rev-parse", "main^{tree}"),
    tests: { passed: 2, red_to_green: ["tests::E1"] },
  });
  project.write({ "greeting.txt": "bye\n" });
  expect((await project.verify()).codes).toEqual(["regression"]);
});
