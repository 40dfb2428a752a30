import { scriptedModel } from "forge-agent/testing";
import { expect, onTestFinished, vi } from "vitest";
import { openForge } from "#internal";
import modelPlugins from "../../../dist/plugins/models/index.js";
import workspace from "../../../dist/plugins/workspace/index.js";
import { Project, tempFolder } from "../../support/project.ts";
import { tinyProject } from "../../support/tiny.ts";
import { serve } from "./servers.ts";

/** Forge in this process, in a plain folder, with a scripted model as its provider. */
export async function withModel(
  script,
  { files = {}, config = {}, env = {}, plugins = [], root = tempFolder("plain földer") } = {},
) {
  const model = await scriptedModel(script);
  Project.prototype.write.call({ root }, { "studio/config.yaml": { isolation: "none", ...config }, ...files });
  for (const [name, value] of Object.entries({ ...model.env, ...env })) vi.stubEnv(name, value);
  const none = (await import("../../../dist/plugins/isolation/none.js")).default;
  const session = await openForge({ cwd: root, builtins: [workspace, none, ...modelPlugins, ...plugins] });
  vi.unstubAllEnvs();
  onTestFinished(() => Promise.all([session.close(), model.close()]));
  const { forge } = session;
  const context = { signal: new AbortController().signal, emit: forge.emit };
  const events = (type) => [...forge.journal.events()].filter((event) => event.type === type);
  return { forge, root, model, context, events, models: await forge.use("models") };
}

const tools = [{ name: "bash", description: "Run", schema: { type: "object", properties: {} } }];
export const turn = { role: "worker", system: "Be good.", messages: [{ role: "user", content: "Go" }], tools };

/** Points every provider at one loopback server. */
export const envFor = (id, url) => ({
  FORGE_MODEL: id,
  AZURE_OPENAI_ENDPOINT: url,
  AWS_REGION: "eu-west-1",
  AWS_BEARER_TOKEN_BEDROCK: "test-key",
  ...Object.fromEntries([
    ...["OPENAI", "ANTHROPIC", "OPENROUTER", "GOOGLE", "VERTEX", "BEDROCK"].map((name) => [`${name}_URL`, `${url}/v1`]),
    ...["OPENAI", "ANTHROPIC", "OPENROUTER", "GEMINI", "GOOGLE_VERTEX", "AZURE_OPENAI"].map((name) => [
      `${name}_API_KEY`,
      "test-key",
    ]),
  ]),
});

/** Forge, with the model `id` served by `answer`. The provider `direct` speaks the Responses API. */
export async function withServer(id, answer, { env, config, ...options } = {}) {
  const server = await serve(answer);
  const providers = { direct: { type: "openai-responses", url: `${server.url}/v1` }, ...config?.providers };
  const settings = { ...options, config: { ...config, providers }, env: { ...envFor(id, server.url), ...env } };
  return { ...(await withModel([], settings)), ...server };
}

/** Holds the doctor's conversation, which must succeed: a tool call, then a turn that repeats its result. */
export async function checked(id, answer, options) {
  const opened = await withServer(id, answer, options);
  const { fault, warnings, usages } = await opened.models.check(id, opened.context);
  expect([fault, ...warnings.filter((warning) => warning.includes("repeat"))]).toEqual([undefined]);
  return { ...opened, warnings, usages };
}

/** Runs `forge doctor`, and gives its checks of models. */
export async function doctor(env, models = {}) {
  const project = tinyProject({ files: { "studio/models.yaml": models } });
  const { code, json } = await project.forge(["doctor", "--json"], { env });
  return { project, code, checks: json[0].checks.filter(({ name }) => name === "model") };
}
