import { readFileSync } from "node:fs";
import { join } from "node:path";
import { EpicStopped, Unavailable } from "forge-agent";
import { expect, test } from "vitest";
import claude from "../../../../plugins/workers/outside/claude.ts";
import { errorOf, resetOf } from "../../../../plugins/workers/outside/failures.ts";
import { adds } from "../../../support/tiny.ts";
import { decoyHome, projectFor, withoutRoles } from "./support.ts";

// Here `claude` is a shell script that prints lines of the shape that the real one prints.
const says = (line) => `echo '${JSON.stringify(line)}'`;
const result = (fields) =>
  says({ type: "result", total_cost_usd: 3, usage: { input_tokens: 7, output_tokens: 2 }, result: "Said", ...fields });
const SUBSCRIPTION = { ".claude/.credentials.json": { token: "old" } };
const TWO_EPICS = ["E1", "E2"].map((id) => ({ id, title: id, subtasks: [{ id: "a" }] }));

async function runWith(script, { home = SUBSCRIPTION, env = {}, config = {}, ...options } = {}) {
  const variables = { ...decoyHome({ ...home, "bin/claude": `#!/bin/sh\n${script}\n` }), ...env };
  const project = projectFor({ worker_runtime: "claude", disable: await withoutRoles(), ...config }, options);
  return { project, home: variables.HOME, ...(await project.run([], { env: variables })) };
}

test("a usage limit costs no attempt and no deadline, and a subscription no budget", async () => {
  const limit = `echo '{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":'$(($(date +%s) + 22))'}}'`;
  const { outcome, of, project } = await runWith(
    `if grep -q "usage limit interrupted"; then ${adds("it")}; echo "[$ANTHROPIC_API_KEY]" > key; ${result()}
     else echo kept > early; ${limit}; ${result({ is_error: true, api_error_status: 429 })}; exit 1; fi`,
    { config: { timeouts: { worker: 20 }, budget: { max_usd: 1 } }, env: { ANTHROPIC_API_KEY: "decoy-other" } },
  );
  expect(outcome.kind, outcome.message).toBe("done");
  expect(["attempt_started", "usage_limit_pause", "rate_limit"].map((type) => of(type).length)).toEqual([1, 1, 1]);
  expect(of("model_call")).toMatchObject([1, 2].map(() => ({ usd: 3, estimate: true, input_tokens: 7 })));
  expect([project.read("early"), project.read("key")]).toEqual(["kept\n", "[]\n"]);
});

test("an expired login stops the run, and the key stays out of the journal", async () => {
  const refusal = `echo '{"type":"result","is_error":true,"api_error_status":401,"result":"Bad key '$ANTHROPIC_API_KEY'"}'`;
  const { events, of, code } = await runWith(refusal, {
    home: {},
    env: { ANTHROPIC_API_KEY: "decoy-login" },
    epics: TWO_EPICS,
  });
  expect(of("epic_outcome")).toMatchObject([{ epic: "E1", kind: "error", cause: "worker.login" }]);
  expect(of("epic_outcome")[0].message).toContain("Bad key [ANTHROPIC_API_KEY]");
  expect(JSON.stringify(events)).not.toContain("decoy-login");
  expect([code, of("attempt_finished").length]).toEqual([1, 0]);
});

test("a key's dollars count toward the budget", async () => {
  const options = { home: {}, env: { ANTHROPIC_API_KEY: "decoy-login" }, config: { budget: { max_usd: 1 } } };
  const { outcome, of } = await runWith(result(), options);
  expect(outcome.cause, outcome.message).toBe("budget.run_spent");
  expect(of("model_call")).toMatchObject([{ usd: 3, estimate: false }]);
});

test("the agent's claim is heard; a renewed token reaches the user, and changed settings don't", async () => {
  const { outcome, home } = await runWith(
    `echo '{"status":"blocked","summary":"No spec"}' > .forge/completion.json; echo 'not JSON'; ${result()}
     cd "$CLAUDE_CONFIG_DIR"; echo '{"token":"new"}' > next; mv next .credentials.json; echo hooks > settings.json`,
    { home: { ...SUBSCRIPTION, ".claude/settings.json": "{}" } },
  );
  expect(outcome).toMatchObject({ kind: "shelved", message: expect.stringContaining("No spec") });
  const read = (name) => JSON.parse(readFileSync(join(home, ".claude", name), "utf8"));
  expect([read(".credentials.json"), read("settings.json")]).toEqual([{ token: "new" }, {}]);
});

test.each([
  ["claude", "", /exited with 0 before it had finished. Out of memory/],
  ["acp", "claude", /exited with 0 before it had finished. Out of memory/],
])("%s: an agent that ends without a word claims nothing", async (worker_runtime, worker_command, message) => {
  const config = { worker_runtime, worker_command, quality_gates: { max_attempts: 1 } };
  const { outcome } = await runWith(`${adds("it")}; echo Out of memory >&2`, { config });
  expect(outcome).toMatchObject({ kind: "shelved", message: expect.stringMatching(message) });
});

test("acp without a command stops the start", async () => {
  await expect(runWith("", { config: { worker_runtime: "acp", worker_command: "" } })).rejects.toThrow(
    "worker_command is empty",
  );
});

test.each([
  [{ message: "Not logged in · Please run /login" }, EpicStopped],
  [{ message: "Credit balance is too low", status: 400 }, EpicStopped],
  [{ message: "insufficient_quota", status: 429 }, EpicStopped],
  [{ message: "opencode: not found", notFound: true }, EpicStopped],
  [{ message: "Overloaded", status: 529 }, Unavailable],
  [{ message: "API Error: Unable to connect to API (ECONNREFUSED)" }, Unavailable],
  [{ message: "Prompt is too long", status: 400 }, Error],
])("%o is no usage limit", (failure, kind) => {
  expect(resetOf(failure, 0)).toBeUndefined();
  expect(errorOf(failure, claude).constructor).toBe(kind);
});

test("a limit with no time, or with one that has passed, is waited out for longer each time", () => {
  const waits = (failure) => [0, 1, 20].map((pauses) => resetOf(failure, pauses, 0).getTime() / 1000);
  expect(waits({ message: "You've hit your usage limit" })).toEqual([60, 120, 1800]);
  expect(waits({ message: "", resetsAt: new Date(-1) })).toEqual([1, 2, 1800]);
});
