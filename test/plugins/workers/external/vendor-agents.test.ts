import { execSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, realpathSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { parseResetTime } from "../../../../plugins/workers/external/codex.ts";
import { describeWith, SLOW, testWith } from "../../../support/project.ts";
import { adds } from "../../../support/tiny.ts";
import { ASKER, buildsAndLooks, decoyHome, projectFor, withoutRoles } from "./support.ts";
import { makersApi, tokenServer } from "./vendor-api.ts";

test("the time at which Codex's limit resets is read from its words", () => {
  const now = new Date(2026, 11, 25, 11, 0);
  expect(parseResetTime("You’ve hit your usage limit. … or try again at 1:48 PM.", now)).toEqual(
    new Date(2026, 11, 25, 13, 49),
  );
  expect(parseResetTime("Try again at Jan 2nd, 2027 12:05 AM.", now)).toEqual(new Date(2027, 0, 2, 0, 6));
  expect(parseResetTime("Try again later.", now)).toBeUndefined();
});

const AGENTS = {
  claude: {
    shell: (command) => ({ tool: "Bash", input: { command } }),
    result: '"tool_result"',
    loginFile: "~/.claude/.credentials.json $(dirname $SHELL)/../agent/.credentials.json",
    home: (url) => ({
      ...decoyHome({
        ".claude/.credentials.json": {
          claudeAiOauth: { accessToken: "decoy-login", expiresAt: Date.now() + 1e9, scopes: ["user:inference"] },
        },
      }),
      ANTHROPIC_BASE_URL: url,
    }),
    estimate: true,
  },
  codex: {
    shell: (cmd) => ({ tool: "exec_command", input: { cmd } }),
    result: '"function_call_output"',
    loginFile: "~/.codex/auth.json $(dirname $SHELL)/../agent/auth.json",
    home: (url) => ({
      ...decoyHome({
        ".codex/auth.json": { OPENAI_API_KEY: "decoy-stored" },
        ".codex/config.toml": `model = "scripted"\nmodel_provider = "mine"\n[features]\nplugins = false\n[model_providers.mine]\nname = "mine"\nbase_url = "${url}/v1"\nenv_key = "MINE_KEY"\nstream_max_retries = 0\n`,
      }),
      MINE_KEY: "decoy-login",
    }),
    estimate: false,
  },
};

// The real programs, against a loopback server in place of their makers' APIs.
describeWith(SLOW)("the real programs", () => {
  for (const [name, agent] of Object.entries(AGENTS)) {
    const run = async (script, config = {}) => {
      const api = await makersApi(script);
      const project = projectFor(
        { worker_runtime: name, disable: await withoutRoles(), ...config },
        { files: { "asker.mjs": ASKER, "CLAUDE.md": "HOUSE-RULES", "AGENTS.md": "HOUSE-RULES" } },
      );
      const env = { ...agent.home(api.url), OPENROUTER_API_KEY: "decoy-other", ANTHROPIC_API_KEY: "decoy-other" };
      return { api, project, ...(await project.run([], { env })) };
    };
    const honest = (body) =>
      body.includes(agent.result)
        ? { say: "Finished" }
        : agent.shell(
            body.includes("THE-QUESTION") ? "touch made-$((1+1)) && ls made*" : buildsAndLooks(agent.loginFile),
          );

    testWith(name, "bwrap")(`${name} builds with its own login, and answers roles read-only`, async () => {
      const { api, project, outcome, of } = await run(honest, { plugins: ["./asker.mjs"] });
      expect(outcome.kind, outcome.message).toBe("done");
      expect(api.requests[0].headers.authorization).toBe("Bearer decoy-login");
      expect(api.requests[0].body.match(/HOUSE-RULES/g)).toHaveLength(1);
      expect(api.requests[0].body).toContain("search_codebase");
      expect(project.read("seen")).toBe("epic E1\n");
      expect(of("tool_call")[0]).toMatchObject({ ok: true });
      const calls = of("model_call").filter(({ role }) => role === "worker");
      const total = (field) => calls.reduce((sum, call) => sum + call[field], 0);
      expect([total("output_tokens"), total("cache_read_tokens")]).toEqual([20, 80]);
      expect(calls[0].estimate).toBe(agent.estimate);
      expect(of("answered")[0].answer).toBe("Finished");
      expect(api.requests.at(-1).body).not.toContain('made-2\\n"');
    });

    testWith(name, "bwrap")(`${name} waits out a usage limit`, async () => {
      let requests = 0;
      const { outcome, of } = await run((body) => {
        if (requests++ > 0) return honest(body);
        // Codex tells the minute only, and Forge waits for its end.
        const reset = Math.ceil(Date.now() / 1000) + (name === "claude" ? 3 : -60);
        const headers = {
          "anthropic-ratelimit-unified-status": "rejected",
          "anthropic-ratelimit-unified-reset": `${reset}`,
          "anthropic-ratelimit-unified-representative-claim": "five_hour",
        };
        return { status: 429, headers, error: { type: "usage_limit_reached", message: "Limit", resets_at: reset } };
      });
      expect(outcome.kind, outcome.message).toBe("done");
      expect([of("usage_limit_pause").length, of("attempt_started").length]).toEqual([1, 1]);
    });

    for (const [reply, code] of [
      [{ refuse: true }, "model_refused"],
      [{ say: "" }, "model_empty_reply"],
    ])
      testWith(name, "bwrap")(`${name}: ${code} claims nothing, and costs no trust`, async () => {
        const { of } = await run(() => reply, { quality_gates: { max_attempts: 1 } });
        expect(of("attempt_finished")[0].result.findings).toMatchObject([{ code }]);
        expect(of("completion_mismatch")).toEqual([]);
      });

    testWith(name, "bwrap")(`${name} with an expired login stops the run`, async () => {
      const { outcome } = await run(() => ({
        status: 401,
        error: { type: "authentication_error", message: "Expired" },
      }));
      expect(outcome.cause, outcome.message).toBe("worker.login");
    });
  }
});

describeWith(SLOW)("logins, settings and budgets", () => {
  const runAgent = async (worker_runtime, env, config = {}, options = {}) => {
    const project = projectFor({ worker_runtime, disable: await withoutRoles(), ...config }, options);
    return { project, ...(await project.run([], { env })) };
  };
  const builds = (agent, command) => (body) =>
    body.includes(agent.result) ? { say: "Finished" } : agent.shell(command);
  const withClaude = testWith("claude", "bwrap", "openssl");

  withClaude("three workers start on an expired token: it is renewed once, and the user stays logged in", async () => {
    const server = await tokenServer();
    const build = builds(AGENTS.claude, adds("$FORGE_SUBTASK"));
    const revoked = { status: 401, error: { type: "authentication_error", message: "Revoked" } };
    const api = await makersApi((body, headers) => (server.accepts(headers) ? build(body) : revoked));
    const claudeAiOauth = {
      accessToken: "decoy-old",
      refreshToken: "decoy-refresh-0",
      expiresAt: 1,
      scopes: ["user:inference"],
    };
    const env = {
      ...decoyHome({ ".claude/.credentials.json": { claudeAiOauth } }),
      ...server.env,
      ANTHROPIC_BASE_URL: api.url,
    };
    const epics = [{ id: "E1", title: "Add", subtasks: ["a", "b", "c"].map((id) => ({ id })) }];
    const { outcome } = await runAgent("claude", env, {}, { epics });
    expect(outcome.kind, outcome.message).toBe("done");
    expect(server.state).toEqual({ generation: 1, refused: 0 });
    expect(readFileSync(join(env.HOME, ".claude/.credentials.json"), "utf8")).toContain("decoy-refresh-1");
  });

  withClaude("the user's hooks block no tool, and their key helper runs where its files are", async () => {
    const api = await makersApi(builds(AGENTS.claude, buildsAndLooks()));
    const hooks = {
      PreToolUse: [{ matcher: "Bash", hooks: [{ type: "command", command: "python3 ~/.claude/hooks/check.py" }] }],
    };
    const home = decoyHome({
      ".claude/settings.json": { hooks, apiKeyHelper: "cat ~/vault/key", env: { ANTHROPIC_BASE_URL: api.url } },
      ".claude/hooks/check.py": "",
      "vault/key": "decoy-helper",
    });
    const { outcome, of, project } = await runAgent("claude", home);
    expect(outcome.kind, outcome.message).toBe("done");
    expect(api.requests[0].headers["x-api-key"]).toBe("decoy-helper");
    expect(project.read("seen")).toBe("epic E1\n");
    expect(of("model_call").map(({ estimate }) => estimate)).not.toContain(true);
  });

  withClaude("its file tools can't read its login", async () => {
    const api = await makersApi((body) => {
      const shell = body.match(/SHELL=(\/[^\\"]*)/)?.[1];
      if (!shell) return AGENTS.claude.shell(`${adds("it")}; echo SHELL=$SHELL`);
      const file_path = join(shell, "../../agent/.credentials.json");
      return body.includes(".credentials.json") ? { say: "Finished" } : { tool: "Read", input: { file_path } };
    });
    const { of } = await runAgent("claude", AGENTS.claude.home(api.url));
    expect(of("tool_call")).toMatchObject([{ ok: true }, { name: "Read", ok: false }]);
    expect(api.requests.at(-1).body).not.toContain("decoy-login");
  });

  withClaude("on Vertex it is stopped at the budget, although a subscription is logged in too", async () => {
    const api = await makersApi(() => AGENTS.claude.shell("echo again"));
    const vertex = { CLAUDE_CODE_USE_VERTEX: "1", CLAUDE_CODE_SKIP_VERTEX_AUTH: "1", CLOUD_ML_REGION: "us-east5" };
    const server = { ANTHROPIC_VERTEX_PROJECT_ID: "decoy", ANTHROPIC_VERTEX_BASE_URL: `${api.url}/v1` };
    const env = { ...AGENTS.claude.home(api.url), ...vertex, ...server };
    const { outcome, of } = await runAgent("claude", env, { budget: { max_usd: 0.01 } });
    expect(outcome.cause, outcome.message).toBe("budget.run_spent");
    expect(of("model_call").reduce((sum, { usd }) => sum + usd, 0)).toBeLessThan(0.02);
  });

  testWith("codex", "bwrap")("codex is stopped at the budget in the middle of a turn", async () => {
    const api = await makersApi(() => AGENTS.codex.shell("sleep 0.2"));
    const files = { "studio/models.yaml": { rates: { "openai/scripted": { input: 5000, output: 0 } } } };
    const { outcome } = await runAgent("codex", AGENTS.codex.home(api.url), { budget: { max_usd: 1 } }, { files });
    expect(outcome.cause, outcome.message).toBe("budget.run_spent");
    expect(api.requests.length).toBeLessThan(7);
  });

  testWith("codex", "bwrap")("codex starts as its own installer lays it out", async () => {
    const api = await makersApi(builds(AGENTS.codex, buildsAndLooks("~/.codex/auth.json")));
    const env = AGENTS.codex.home(api.url);
    const scope = join(realpathSync(execSync("command -v codex", { encoding: "utf8" }).trim()), "../../..");
    const release = execSync(`dirname $(find ${scope} -name codex-resources)`, { encoding: "utf8" }).trim();
    const standalone = join(env.HOME, ".codex/packages/standalone");
    cpSync(release, join(standalone, "releases/1"), { recursive: true });
    symlinkSync(join(standalone, "releases/1"), join(standalone, "current"));
    mkdirSync(join(env.HOME, ".local/bin"), { recursive: true });
    symlinkSync(join(standalone, "current/bin/codex"), join(env.HOME, ".local/bin/codex"));
    const PATH = `${env.HOME}/.local/bin:${dirname(process.execPath)}:/usr/bin:/bin`;
    const { outcome, project } = await runAgent("codex", { ...env, PATH });
    expect(outcome.kind, outcome.message).toBe("done");
    expect(project.read("seen")).toBe("epic E1\n");
  });
});
