import { expect, test } from "vitest";
import { resetIn } from "../../../../plugins/workers/outside/codex.ts";
import { testWith } from "../../../support/project.ts";
import { makersApi } from "./makers-api.ts";
import { ASKER, buildsAndLooks, decoyHome, projectFor, withoutRoles } from "./support.ts";

test("the time at which Codex's limit resets is read from its words", () => {
  const now = new Date(2026, 11, 25, 11, 0);
  expect(resetIn("You’ve hit your usage limit. … or try again at 1:48 PM.", now)).toEqual(
    new Date(2026, 11, 25, 13, 49),
  );
  expect(resetIn("Try again at Jan 2nd, 2027 12:05 AM.", now)).toEqual(new Date(2027, 0, 2, 0, 6));
  expect(resetIn("Try again later.", now)).toBeUndefined();
});

const AGENTS = {
  claude: {
    shell: (command) => ({ tool: "Bash", input: { command } }),
    result: '"tool_result"',
    loginFile: "~/.claude/.credentials.json",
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
    loginFile: "~/.codex/auth.json",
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
if (process.env.FORGE_CORPUS === "all")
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
      expect(of("model_call")[0]).toMatchObject({ output_tokens: 20, cache_read_tokens: 80, estimate: agent.estimate });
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

    testWith(name, "bwrap")(`${name} with an expired login stops the run`, async () => {
      const { outcome } = await run(() => ({
        status: 401,
        error: { type: "authentication_error", message: "Expired" },
      }));
      expect(outcome.cause, outcome.message).toBe("worker.login");
    });
  }
