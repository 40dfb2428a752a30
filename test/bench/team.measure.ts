import { expect, test } from "vitest";
import { APPROVE, withTeam } from "../support/team.ts";

test.each(["lightweight", "standard", "strict"])("model calls for a one-file fix: %s", async (profile) => {
  const roles = {
    strategist: { json: { order: [] } },
    architect: { json: { approach: "One file." } },
    sketcher: { json: { sketch: "One file.", estimated_lines: 2 } },
    "security-reviewer": APPROVE,
    "red-team": { json: { tests: [] } },
  };
  const { run, model } = await withTeam(roles, {
    config: { profile },
    epics: [{ id: "E1", title: "Mend it", kind: "fix" }],
  });
  expect((await run()).outcome.kind).toBe("done");
  const characters = model.requests.reduce((sum, { system, prompt }) => sum + system.length + prompt.length, 0);
  console.log(
    `${profile}: ${model.requests.length} calls besides the worker's, about ${Math.round(characters / 4)} prompt tokens (characters / 4)`,
  );
});
