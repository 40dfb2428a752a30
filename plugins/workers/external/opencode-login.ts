import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { z } from "zod";
import { deepMerge } from "#config";
import { parseJson } from "#kernel";
import { readTextOrEmpty, stringsAt } from "#kit";
import { pickVariables } from "#shared";
import type { AgentSetup, Login } from "./agent.js";
import { mapFiles } from "./login.js";

const CONFIG_FILES = ["opencode.json", "opencode.jsonc", "config.json"];
/** The server at OPENAI_URL. Under the name `openai`, OpenCode would not speak chat completions to it. */
const CUSTOM_PROVIDER = "openai-url";
const KEYS: Record<string, string[]> = {
  anthropic: ["ANTHROPIC_API_KEY"],
  openai: ["OPENAI_API_KEY"],
  [CUSTOM_PROVIDER]: ["OPENAI_API_KEY"],
  openrouter: ["OPENROUTER_API_KEY"],
  google: ["GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY"],
  "amazon-bedrock": ["AWS_BEARER_TOKEN_BEDROCK", "AWS_REGION"],
};
/** The providers whose hosts are in OpenCode's code, and not in its catalogue. */
const HOSTS: Record<string, string[]> = {
  anthropic: ["api.anthropic.com", "platform.claude.com"],
  openai: ["api.openai.com", "auth.openai.com", "chatgpt.com"],
  openrouter: ["openrouter.ai"],
  google: ["generativelanguage.googleapis.com"],
  "github-copilot": ["*.githubcopilot.com"],
  opencode: ["opencode.ai"],
  groq: ["api.groq.com"],
  mistral: ["api.mistral.ai"],
  xai: ["api.x.ai"],
};
const CATALOGUE_HOSTS = ["models.dev", "models.opencode.ai"];
const READ_ONLY_PERMISSIONS = { "*": "deny", read: "allow", grep: "allow", glob: "allow", list: "allow" };
/** Nobody is there to answer a question. The sandbox says what may be touched. */
const WORKER_PERMISSIONS = {
  "*": "allow",
  question: "deny",
  // It doesn't report what a subagent spends.
  task: "deny",
};
const Stored = z.record(z.string(), z.object({ type: z.string(), expires: z.number().optional() })).catch({});

/** Reads the user's OpenCode config, from every place that OpenCode looks. */
function readUserConfig({ env, checkout }: AgentSetup) {
  const configFolder = join(env.XDG_CONFIG_HOME || join(homedir(), ".config"), "opencode");
  const dataFolder = join(env.XDG_DATA_HOME || join(homedir(), ".local/share"), "opencode");
  const projectFile = CONFIG_FILES.slice(0, 2)
    .map((name) => join(checkout, name))
    .find((file) => existsSync(file));
  const files = [projectFile, env.OPENCODE_CONFIG, ...CONFIG_FILES.map((name) => join(configFolder, name))];
  const text = [env.OPENCODE_CONFIG_CONTENT, ...files.map((file) => file && readTextOrEmpty(file))].join("\n");
  const stored = Stored.parse(parseJson(readTextOrEmpty(join(dataFolder, "auth.json"))));
  const model = text.match(/^(?!\s*\/\/).*?"model"\s*:\s*"([^"{]+)"/m)?.[1];
  const isSetUp = model !== undefined || text.includes('"provider"') || Object.keys(stored).length > 0;
  return { configFolder, dataFolder, projectFile, text, stored, model, isSetUp };
}

/** `worker_model`, then OpenCode's own choice. One that was never set up works with Forge's model. */
export function resolveModel(setup: AgentSetup): string | undefined {
  const { model, isSetUp } = readUserConfig(setup);
  if (setup.model || isSetUp) return setup.model ?? model;
  const primary = setup.primary?.replace(/^bedrock\//, "amazon-bedrock/");
  return setup.env.OPENAI_URL ? primary?.replace(/^openai\//, `${CUSTOM_PROVIDER}/`) : primary;
}

function findProviderHosts(provider: string, { env }: AgentSetup): string[] {
  const catalogue = parseJson(
    readTextOrEmpty(join(env.XDG_CACHE_HOME || join(homedir(), ".cache"), "opencode/models.json")),
  );
  const bedrock = `bedrock-runtime.${env.AWS_REGION || "us-east-1"}.amazonaws.com`;
  // With no provider set up, it uses its maker's.
  const known = provider === "amazon-bedrock" ? [bedrock] : (HOSTS[provider || "opencode"] ?? []);
  return [...known, ...stringsAt(catalogue, provider, "api"), ...CATALOGUE_HOSTS];
}

/** The providers' servers that its config names. */
const serversIn = (config: string, env: AgentSetup["env"]): string[] =>
  [...config.matchAll(/"(?:baseURL|api|endpoint)"\s*:\s*"([^"]+)"/g)].map(([, url = ""]) =>
    url.replace(/\{env:(\w+)\}/g, (_, name: string) => env[name] ?? ""),
  );

export function openCodeLogin(setup: AgentSetup): Login {
  const { env, folder, cache, shell, readOnly, mcp } = setup;
  const userConfig = readUserConfig(setup);
  const chosen = resolveModel(setup);
  const [named, ...model] = chosen?.split("/") ?? [];
  const firstWithKey = Object.keys(KEYS).find((name) => env[KEYS[name]?.[0] ?? ""]);
  const provider = named ?? Object.keys(userConfig.stored)[0] ?? (userConfig.isSetUp ? undefined : firstWithKey) ?? "";
  const providerKeys = userConfig.stored[provider] ? [] : (KEYS[provider] ?? [`${provider.toUpperCase()}_API_KEY`]);
  const inConfig = [...userConfig.text.matchAll(/\{env:(\w+)\}/g)].map(([, name]) => name ?? "");
  const customProvider = {
    npm: "@ai-sdk/openai-compatible",
    env: KEYS[CUSTOM_PROVIDER],
    options: { baseURL: env.OPENAI_URL },
    models: { [model.join("/")]: {} },
  };
  const config = {
    model: chosen,
    shell,
    autoupdate: false,
    share: "disabled",
    snapshot: false,
    mcp: mcp && { [mcp.name]: { type: "remote", url: mcp.url, headers: mcp.headers, oauth: false } },
    provider: provider === CUSTOM_PROVIDER ? { [CUSTOM_PROVIDER]: customProvider } : undefined,
  };
  // Its file tools run in its own process, which can read the login.
  const outside = { "*": "allow", [`${folder}/*`]: "deny", "*/opencode/tool-output/*": "allow" };
  const permission = readOnly
    ? { ...READ_ONLY_PERMISSIONS, ...(mcp && { [`${mcp.name}_*`]: "allow" }) }
    : { ...WORKER_PERMISSIONS, external_directory: outside, read: { "*": "allow", "*proc/*/environ": "deny" } };
  const extraFile = env.OPENCODE_CONFIG || (readOnly ? userConfig.projectFile : undefined);
  return {
    env: {
      ...pickVariables(env, ["OPENCODE_DISABLE_*", ...providerKeys, ...inConfig]),
      OPENCODE_CONFIG_CONTENT: JSON.stringify(deepMerge(parseJson(env.OPENCODE_CONFIG_CONTENT ?? "") ?? {}, config)),
      OPENCODE_PERMISSION: JSON.stringify(permission),
      OPENCODE_DISABLE_AUTOUPDATE: "1",
      // The worktree's config and plugins may be a worker's, and must not steer its reviewer.
      ...(readOnly && { OPENCODE_DISABLE_PROJECT_CONFIG: "1" }),
      ...(extraFile && { OPENCODE_CONFIG: join(folder, "given.jsonc") }),
      XDG_CONFIG_HOME: join(folder, "config"),
      XDG_DATA_HOME: join(folder, "data"),
      XDG_STATE_HOME: join(folder, "state"),
      XDG_CACHE_HOME: cache,
    },
    tokens: mapFiles(userConfig.dataFolder, ["auth.json"], "data/opencode"),
    settings: {
      ...mapFiles(
        userConfig.configFolder,
        [...CONFIG_FILES, "AGENTS.md", "agent", "agents", "prompts"],
        "config/opencode",
      ),
      ...(extraFile && { [extraFile]: "given.jsonc" }),
    },
    hosts: [
      ...(provider === CUSTOM_PROVIDER ? [env.OPENAI_URL ?? ""] : findProviderHosts(provider, setup)),
      ...serversIn(userConfig.text, env),
    ],
    expiresAt: (login) => Stored.parse(login)[provider]?.expires || undefined,
    // Into a writable config folder, it installs packages at each start.
    written: { "config/opencode/.gitignore": "" },
    frozen: ["config/opencode"],
    shared: ["data/opencode/tool-output"],
    subscription: userConfig.stored[provider]?.type === "oauth",
  };
}
