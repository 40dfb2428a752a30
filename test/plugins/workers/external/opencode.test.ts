import { execSync } from "node:child_process";
import { chmodSync, realpathSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { callTool, scriptedModel } from "forge-agent/testing";
import { expect } from "vitest";
import { BARE_IMAGE, HOST_PROGRAMS, ownEngine } from "../../../support/docker.ts";
import { describeWith, SLOW, tempFolder, testWith } from "../../../support/project.ts";
import { adds } from "../../../support/tiny.ts";
import { ASKER, buildsAndLooks, decoyHome, projectFor, withoutRoles } from "./support.ts";

// The real OpenCode. Only its model is scripted.
const withOpenCode = testWith("opencode", "bwrap");
const OFFLINE = Object.fromEntries(
  ["MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"].map((what) => [`OPENCODE_DISABLE_${what}`, "1"]),
);
const usage = { input: 100, output: 10, cached: 40 };
const builder = (command) => (request) =>
  request.prompt.includes("THE-QUESTION")
    ? { text: "The answer", usage }
    : {
        ...(request.turn === 0 && request.tools.length > 0
          ? callTool("bash", { command, description: "Build" })
          : { text: "Built" }),
        usage,
      };

/** A user who has set OpenCode up, and logged it in. */
const homeFor = ({ url }) => ({
  ...OFFLINE,
  ...decoyHome({
    ".config/opencode/opencode.json": {
      model: "mine/scripted",
      provider: {
        mine: {
          npm: "@ai-sdk/openai-compatible",
          options: { baseURL: url },
          models: { scripted: { cost: { input: 1, output: 2 } } },
        },
      },
    },
    ".local/share/opencode/auth.json": { mine: { type: "api", key: "decoy-login" } },
  }),
  ANTHROPIC_API_KEY: "decoy-other",
});

withOpenCode(
  "OpenCode builds with its own login, which its commands can't find, and answers roles read-only",
  async () => {
    const model = await scriptedModel(builder(buildsAndLooks("~/.local/share/opencode/auth.json")));
    const config = { worker_runtime: "opencode", plugins: ["./asker.mjs"], disable: await withoutRoles() };
    const project = projectFor(config, { files: { "asker.mjs": ASKER } });
    const { outcome, of } = await project.run([], { env: homeFor(model) });
    expect(outcome.kind, outcome.message).toBe("done");
    expect(project.read("seen")).toBe("epic E1\n");
    expect(model.requests[0].headers.authorization).toBe("Bearer decoy-login");
    expect(of("tool_call")).toMatchObject([{ name: "bash", epic: "E1", subtask: "a" }]);
    expect(of("model_call")[0]).toMatchObject({ model: "mine/scripted", input_tokens: 100, cache_read_tokens: 40 });
    expect(of("model_call")[0].usd).toBeCloseTo(80e-6, 9);
    expect(of("answered")[0].answer).toBe("The answer");
    expect(model.requests.at(-1).tools.filter((name) => !name.startsWith("forge_"))).toEqual(["glob", "grep", "read"]);
  },
);

withOpenCode("over ACP, an OpenCode that was never set up builds with Forge's model", async () => {
  const model = await scriptedModel(builder(buildsAndLooks()));
  const project = projectFor({ worker_runtime: "acp", worker_command: "opencode acp", disable: await withoutRoles() });
  const env = { ...OFFLINE, ...decoyHome(), ...model.env, OPENAI_API_KEY: "decoy-login" };
  const { outcome, of } = await project.run([], { env });
  expect(outcome.kind, outcome.message).toBe("done");
  expect(project.read("seen")).toBe("epic E1\n");
  expect(model.requests[0].headers.authorization).toBe("Bearer decoy-login");
  expect(model.requests.at(-1).tools).toContain("forge_search_codebase");
  expect(of("tool_call")).toMatchObject([{ name: "bash", ok: true }]);
  expect(of("model_call")[0]).toMatchObject({ input_tokens: 100, output_tokens: 10 });
  expect(of("attempt_built")[0].built.claim).toEqual({ status: "done", summary: "Built" });
});

describeWith(SLOW)("logins", () => {
  withOpenCode("its file tools can't read its login, and an empty reply claims nothing", async () => {
    const model = await scriptedModel((request) => {
      if (request.turn === 0) return callTool("bash", { command: "echo SHELL=$SHELL", description: "Look" });
      const shell = JSON.stringify(request).match(/SHELL=(\/[^\\"]*)/)[1];
      const filePath = join(shell, "../../agent/data/opencode/auth.json");
      return request.turn === 1 ? callTool("read", { filePath }) : { text: "" };
    });
    const config = { worker_runtime: "opencode", quality_gates: { max_attempts: 1 }, disable: await withoutRoles() };
    const { of } = await projectFor(config).run([], { env: homeFor(model) });
    expect(of("tool_call")).toMatchObject([{ ok: true }, { name: "read", ok: false }]);
    expect(of("attempt_finished")[0].result.findings).toMatchObject([{ code: "model_empty_reply" }]);
  });

  for (const config of [{ worker_runtime: "opencode" }, { worker_runtime: "acp", worker_command: "opencode acp" }])
    withOpenCode(`${config.worker_runtime}: a refused key stops the run`, async () => {
      const model = await scriptedModel({ error: { status: 401, message: "Incorrect API key provided" } });
      const project = projectFor({ ...config, disable: await withoutRoles() });
      const { outcome } = await project.run([], { env: homeFor(model) });
      expect(outcome.cause, outcome.message).toBe("worker.login");
    });
});

describeWith(SLOW)("in Docker", () => {
  const engine = ownEngine({ needs: ["opencode"] });
  engine.test("worker_runtime docker is OpenCode in a container", async () => {
    const model = await scriptedModel(builder(`${adds("it")}; echo "$(id -u) [$OPENAI_API_KEY]" > who`));
    const program = realpathSync(execSync("command -v opencode", { encoding: "utf8" }).trim());
    const bin = tempFolder("bin");
    chmodSync(bin, 0o755);
    symlinkSync(program, join(bin, "opencode"));
    const read = [...HOST_PROGRAMS, bin, program];
    const config = {
      worker_runtime: "docker",
      isolation: "auto",
      worker_image: BARE_IMAGE,
      project: { sandbox: { read } },
    };
    const project = projectFor({ ...config, disable: await withoutRoles() });
    const { outcome } = await project.run([], {
      env: { ...OFFLINE, ...decoyHome(), ...model.env, ...engine.env, PATH: `${bin}:${process.env.PATH}` },
    });
    expect(outcome.kind, outcome.message).toBe("done");
    expect(project.read("who")).toBe("65534 []\n");
  });
});

withOpenCode("OpenCode is told the base's instructions once, and as a stand-in sees none of a worker's", async () => {
  const forges = `${adds("it")}; echo FORGED-$((6*7)) | tee AGENTS.md > tests/AGENTS.md`;
  const model = await scriptedModel((request) =>
    request.prompt.includes("THE-QUESTION") && request.turn === 0
      ? callTool("read", { filePath: "tests/it.sh" })
      : builder(forges)(request),
  );
  const config = { worker_runtime: "opencode", plugins: ["./asker.mjs"], disable: await withoutRoles() };
  const files = { "asker.mjs": ASKER, "AGENTS.md": "HOUSE-RULES @more.md", "more.md": "MORE-RULES" };
  const project = projectFor({ ...config, quality_gates: { max_attempts: 1 } }, { files });
  const env = homeFor(model);
  // A changed AGENTS.md needs a person, and the review comes after that.
  expect((await project.run([], { env })).outcome.kind).toBe("escalated");
  const approved = await project.forge(["approve", "E1"], { env });
  expect(approved.code, approved.stdout + approved.stderr).toBe(0);
  expect(model.requests.at(-1).results[0]).toContain("grep -q yes");
  for (const { body } of [model.requests[0], model.requests.at(-1)])
    expect(JSON.stringify(body).match(/[A-Z]+-RULES|FORGED-42/g)).toEqual(["HOUSE-RULES", "MORE-RULES"]);
});
