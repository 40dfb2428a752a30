import { readFileSync } from "node:fs";
import { join } from "node:path";
import { EpicStopped, Unavailable } from "forge-agent";
import { expect, test, vi } from "vitest";
import claude from "../../../../plugins/workers/external/claude.ts";
import codex from "../../../../plugins/workers/external/codex.ts";
import { retryTime, toError } from "../../../../plugins/workers/external/failures.ts";
import { tempFolder } from "../../../support/project.ts";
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
  expect(of("epic_outcome")[0].message).toContain("Bad key [redacted:ANTHROPIC_API_KEY]");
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

const login = (token) => ({ claudeAiOauth: { accessToken: token, refreshToken: token, expiresAt: 0 } });
const LOGGED_IN = { ".claude/.credentials.json": login("old") };
const stores = (token) =>
  `echo '${JSON.stringify(login(token))}' > "$CLAUDE_CONFIG_DIR/next"; mv "$CLAUDE_CONFIG_DIR/next" "$CLAUDE_CONFIG_DIR/.credentials.json"`;
const loginIn = (home) => JSON.parse(readFileSync(join(home, ".claude/.credentials.json"), "utf8"));
const LOGGED_OUT = result({ is_error: true, api_error_status: 401 });

test("a login that the agent blanked never reaches the user", async () => {
  const { outcome, home } = await runWith(`${stores("")}; ${LOGGED_OUT}`, { home: LOGGED_IN });
  expect([outcome.cause, loginIn(home)]).toEqual(["worker.login", login("old")]);
});

test("the worker that loses the race to renew starts again with the winner's token", async () => {
  const hasNew = 'grep -q new "$CLAUDE_CONFIG_DIR/.credentials.json"';
  const { outcome, of, home } = await runWith(
    `if ${hasNew}; then :
     elif [ $FORGE_SUBTASK = a ]; then sleep 2; ${stores("new")}
     else until ${hasNew}; do sleep 0.1; done; ${stores("")}; ${LOGGED_OUT}; exit 1; fi
     ${adds("$FORGE_SUBTASK")}; ${result()}`,
    { home: LOGGED_IN, epics: [{ id: "E1", title: "Two", subtasks: [{ id: "a" }, { id: "b" }] }] },
  );
  expect(outcome.kind, outcome.message).toBe("done");
  expect([of("attempt_started").length, loginIn(home)]).toEqual([2, login("new")]);
});

test("a link in the login's place is followed neither way", async () => {
  const { home } = await runWith(
    `ln -sf "$(dirname $0)/../other.json" "$CLAUDE_CONFIG_DIR/.credentials.json"; ${adds("it")}; ${result()}`,
    { home: { ...LOGGED_IN, "other.json": login("other") } },
  );
  expect(loginIn(home)).toEqual(login("old"));
});

const settings = (given) => ({ home: { ...SUBSCRIPTION, ".claude/settings.json": given } });
test.each([
  ["Bedrock", { env: { CLAUDE_CODE_USE_BEDROCK: "1", AWS_BEARER_TOKEN_BEDROCK: "decoy-login" } }],
  ["Vertex, in its settings", settings({ env: { CLAUDE_CODE_USE_VERTEX: 1 } })],
  ["a key in its settings", settings({ env: { ANTHROPIC_API_KEY: "decoy-login" } })],
  ["apiKeyHelper", settings({ apiKeyHelper: "echo decoy-login" })],
  [
    "a key that worker_login names",
    { env: { ANTHROPIC_API_KEY: "decoy-login" }, config: { worker_login: { env: ["ANTHROPIC_API_KEY"] } } },
  ],
])("%s spends real money, and Claude Code is told the budget", async (_, options) => {
  const config = { ...options.config, budget: { max_usd: 7 } };
  const { project, of } = await runWith(`${adds("it")}; echo "$@" | grep -o "[-]-max-budget.*" > args; ${result()}`, {
    ...options,
    config,
  });
  expect(of("model_call")).toMatchObject([{ usd: 3, estimate: false }]);
  expect(project.read("args")).toContain("--max-budget-usd 7");
});

test("a subscription's extra usage is real money", async () => {
  const overage = says({ type: "rate_limit_event", rate_limit_info: { status: "rejected", isUsingOverage: true } });
  const { of } = await runWith(`${adds("it")}; ${overage}; ${result()}`);
  expect(of("model_call")).toMatchObject([{ usd: 3, estimate: false }]);
});

test("on Bedrock it gets the keys of one profile, and a temp folder that it can write", async () => {
  const profile = (name) => `[${name}]\naws_access_key_id=id-${name}\naws_secret_access_key=secret\n`;
  const { project } = await runWith(
    `${adds("it")}; touch "$CLAUDE_CODE_TMPDIR/x" && echo "$AWS_ACCESS_KEY_ID[$AWS_PROFILE]" > seen; ${result()}`,
    {
      home: { ".aws/credentials": profile("default") + profile("work") },
      env: { CLAUDE_CODE_USE_BEDROCK: "1", AWS_PROFILE: "work", AWS_EC2_METADATA_DISABLED: "true" },
    },
  );
  expect(project.read("seen")).toBe("id-work[]\n");
});

test.each([
  [{ result: "" }, "model_empty_reply"],
  [{ stop_reason: "refusal", is_error: true }, "model_refused"],
])("%o claims nothing, whatever files it left", async (fields, code) => {
  const { of } = await runWith(`${adds("it")}; ${result(fields)}`, { config: { quality_gates: { max_attempts: 1 } } });
  expect(of("attempt_finished")[0].result.findings).toMatchObject([{ code }]);
  expect(of("completion_mismatch")).toEqual([]);
});

test.each([
  ["os", "danger-full-access"],
  ["none", "read-only"],
])("where no sandbox can nest, a role's Codex under %s runs with --sandbox %s", async (isolation, mode) => {
  const run = vi.fn(async () => ({ exitCode: 0, stderr: "" }));
  await codex.run({ isolation, readOnly: true, env: {}, secrets: [], folder: tempFolder(), run });
  expect(run.mock.calls[0][0].join(" ")).toContain(`--sandbox ${mode}`);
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
  expect(retryTime(failure, 0)).toBeUndefined();
  expect(toError(failure, claude).constructor).toBe(kind);
});

test("a limit with no time, or with one that has passed, is waited out for longer each time", () => {
  const waits = (failure) => [0, 1, 20].map((pauses) => retryTime(failure, pauses, 0).getTime() / 1000);
  expect(waits({ message: "You've hit your usage limit" })).toEqual([60, 120, 1800]);
  expect(waits({ message: "", resetsAt: new Date(-1) })).toEqual([1, 2, 1800]);
});
