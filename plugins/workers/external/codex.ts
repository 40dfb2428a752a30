import { homedir } from "node:os";
import { join } from "node:path";
import { parse as parseToml } from "smol-toml";
import { z } from "zod";
import { parseJson } from "#kernel";
import { readTextOrEmpty } from "#kit";
import { pickVariables } from "#shared";
import type { Agent, AgentResult, AgentSession, AgentSetup } from "./agent.js";
import { NO_TOKENS, SessionFiles, Tokens } from "./codex-usage.js";
import { describeCrash, runJsonLines } from "./json-lines.js";
import { mapFiles } from "./login.js";

const Line = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("item.completed"),
    item: z.looseObject({ type: z.string(), text: z.string().optional(), tool: z.string().optional() }),
  }),
  z.object({
    type: z.literal("turn.completed"),
    usage: Tokens.optional(),
  }),
  z.object({ type: z.literal("turn.failed"), error: z.object({ message: z.string() }) }),
]);
const ChatGptLogin = z.object({ tokens: z.object({ access_token: z.string().default("") }) });
const Jwt = z.object({ exp: z.number() });

/** The items that are tool calls, each with the field that holds its input. */
const TOOL_INPUT_FIELDS: Record<string, string> = {
  command_execution: "command",
  file_change: "changes",
  mcp_tool_call: "arguments",
  web_search: "query",
};

const OPENAI_HOSTS = ["api.openai.com", "auth.openai.com", "chatgpt.com"];
const LOCAL_PROVIDERS: Record<string, string[]> = { ollama: ["localhost:11434"], lmstudio: ["localhost:1234"] };

const codexHome = ({ env }: AgentSetup) => env.CODEX_HOME || join(homedir(), ".codex");

const Settings = z
  .object({
    model: z.string(),
    model_provider: z.string(),
    openai_base_url: z.string(),
    chatgpt_base_url: z.string(),
    model_providers: z.record(
      z.string(),
      z.object({ base_url: z.string(), env_key: z.string(), requires_openai_auth: z.boolean() }).partial(),
    ),
  })
  .partial();

function readConfig(setup: AgentSetup): z.infer<typeof Settings> {
  try {
    return Settings.parse(parseToml(readTextOrEmpty(join(codexHome(setup), "config.toml"))));
  } catch {
    // Codex itself says what is wrong with its config.
    return {};
  }
}

function expiresAt(login: unknown): number | undefined {
  const [, claims = ""] = ChatGptLogin.safeParse(login).data?.tokens.access_token.split(".") ?? [];
  const seconds = Jwt.safeParse(parseJson(Buffer.from(claims, "base64url").toString())).data?.exp;
  return seconds && seconds * 1000;
}

/** Codex reports the reset only as text, in local time, to the minute: "at 1:48 PM", or "at Jan 2nd, 2027 1:48 PM". */
export function parseResetTime(message: string, now = new Date()): Date | undefined {
  const [, day, time] = message.match(/try again at (?:(\w+ \d+\w\w, \d{4}) )?(\d+:\d\d [AP]M)/i) ?? [];
  const reset = Date.parse(`${day?.replace(/\w\w,/, ",") ?? now.toDateString()} ${time}`);
  return time && Number.isFinite(reset) ? new Date(reset + 60_000) : undefined;
}

/** Codex's own sandbox, within Forge's, keeps the login from its commands. */
function sandboxArguments({ readOnly, inner, isolation }: AgentSession): string[] {
  // Neither Seatbelt nor a container lets it start, and Codex would then fail every command.
  if (!inner) return ["--sandbox", readOnly && isolation === "none" ? "read-only" : "danger-full-access"];
  const granted = (paths: string[], access: string) => paths.map((path) => `${JSON.stringify(path)}="${access}"`);
  const writable = readOnly ? [] : [...inner.writable, "/tmp"];
  const paths = [
    ...granted([":root", ...inner.shared], "read"),
    ...granted(writable, "write"),
    ...granted(inner.hidden, "none"),
  ];
  const profile = `{filesystem={${paths}},network={enabled=${inner.network !== false && !readOnly}}}`;
  return ["-c", 'default_permissions="forge"', "-c", `permissions.forge=${profile}`];
}

function buildCommand(session: AgentSession): string[] {
  const { model, mcp, secrets } = session;
  const headers = Object.entries(mcp?.headers ?? {}).map((pair) => pair.map((text) => JSON.stringify(text)).join("="));
  const overrides = [
    'approval_policy="never"',
    "check_for_update_on_startup=false",
    "analytics.enabled=false",
    // The prompt holds the base's AGENTS.md. The worktree's may be a worker's.
    "project_doc_max_bytes=0",
    // Codex takes no other shell than the account's, so its own policy keeps the login from its commands.
    `shell_environment_policy.exclude=${JSON.stringify(secrets)}`,
    // A login shell would put the system's PATH before the project's.
    "allow_login_shell=false",
    ...(mcp
      ? [`mcp_servers.${mcp.name}={url="${mcp.url}",http_headers={${headers}},default_tools_approval_mode="approve"}`]
      : []),
  ];
  return [
    ...["codex", "exec", "--json", "--skip-git-repo-check"],
    ...sandboxArguments(session),
    ...overrides.flatMap((override) => ["-c", override]),
    ...(model ? ["--model", model] : []),
    "-",
  ];
}

export default {
  name: "codex",
  program: { name: "codex", install: "npm install -g @openai/codex" },
  loginAdvice: "Run `codex login`, or set CODEX_API_KEY",

  login(setup) {
    const { env, folder } = setup;
    const userFolder = codexHome(setup);
    const stored = readTextOrEmpty(join(userFolder, "auth.json"));
    const config = readConfig(setup);
    const { model_provider: chosen = "openai", model_providers: providers = {} } = config;
    const urls = [env.OPENAI_BASE_URL, config.openai_base_url, config.chatgpt_base_url, providers[chosen]?.base_url];
    const providerKeys = Object.values(providers).flatMap(({ env_key }) => env_key ?? []);
    const own = pickVariables(env, ["CODEX_API_KEY", "OPENAI_BASE_URL", ...providerKeys]);
    const usesStored = chosen === "openai" || (providers[chosen]?.requires_openai_auth && !providers[chosen].env_key);
    // With OPENAI_URL set, the key is for another server.
    const fallback = stored || env.OPENAI_URL ? undefined : env.OPENAI_API_KEY;
    return {
      env: { ...(fallback && { CODEX_API_KEY: fallback }), ...own, CODEX_HOME: folder },
      tokens: mapFiles(userFolder, ["auth.json"]),
      expiresAt,
      hosts: [...urls.flatMap((url) => url ?? []), ...(usesStored ? OPENAI_HOSTS : (LOCAL_PROVIDERS[chosen] ?? []))],
      // It links the programs that its commands call from here.
      shared: ["tmp"],
      settings: mapFiles(userFolder, ["config.toml", "AGENTS.md"]),
      subscription: Boolean(usesStored) && !own.CODEX_API_KEY && ChatGptLogin.safeParse(parseJson(stored)).success,
    };
  },

  async run(session) {
    const sessions = new SessionFiles(join(session.folder, "sessions"));
    let recorded = NO_TOKENS;
    const record = (total: Tokens) => {
      if (total.input_tokens <= recorded.input_tokens) return;
      const named = session.model ?? readConfig(session).model ?? sessions.model;
      const since = (field: keyof Tokens) => Math.max(total[field] - recorded[field], 0);
      session.recordUsage({
        model: named && `openai/${named}`,
        input_tokens: since("input_tokens"),
        output_tokens: since("output_tokens"),
        cache_read_tokens: since("cached_input_tokens"),
      });
      recorded = total;
    };
    let text = "";
    let agentResult: AgentResult | undefined;
    const processResult = await runJsonLines(session, { command: buildCommand(session), schema: Line }, (line) => {
      if (line.type === "turn.failed") {
        const { message } = line.error;
        const status = Number(message.match(/\bstatus:? (\d{3})\b/)?.[1]) || undefined;
        agentResult = message.includes("reason: content_filter")
          ? { text: "", refused: true }
          : { text, failure: { message, status, resetsAt: parseResetTime(message) } };
      } else if (line.type === "turn.completed") {
        agentResult = { text };
        record(sessions.read());
        if (line.usage) record(line.usage);
      } else {
        const { item } = line;
        const field = TOOL_INPUT_FIELDS[item.type];
        if (item.type === "agent_message") text = item.text ?? "";
        if (!field) return;
        // What it said before a tool call is not its reply.
        text = "";
        session.reportToolCall({ name: item.tool ?? item.type, input: item[field], ok: item.status !== "failed" });
        if (session.subscription) return;
        record(sessions.read());
        session.checkBudget();
      }
    }).finally(() => record(sessions.read()));
    return agentResult ?? { text, failure: describeCrash(processResult) };
  },
} satisfies Agent;
