import type { Readable } from "node:stream";
import type { Command, Environment, ProcessResult, Sandbox } from "forge-agent";
import type { RateLimit } from "./rate-limit.js";

/** What an adapter knows before its agent starts. */
export interface AgentSetup {
  /** The user's variables, keys included. */
  env: Environment;
  /** Those of them that `worker_login.env` names. */
  named: Environment;
  /** The user's checkout. */
  checkout: string;
  /** `worker_command`. */
  command: string;
  /** `worker_model`. */
  model?: string;
  /** Forge's own `primary`. */
  primary?: string;
  /** An empty folder for the agent's state, in place of the one in the user's home. */
  folder: string;
  /** A folder that outlasts the attempt. */
  cache: string;
  /** A shell that runs the agent's commands without its login. */
  shell: string;
  /** The site's temp folder. */
  temp: string;
  /** The name of the isolation that the agent runs under. */
  isolation: string;
  signal: AbortSignal;
  readOnly: boolean;
  mcp?: { name: string; url: string; headers: Environment };
}

/** What an agent needs to know who pays. Files go from the user's path to a path in `Setup.folder`. */
export interface Login {
  env: Environment;
  /** Copied and kept in step both ways, because the agent renews its tokens. */
  tokens: Record<string, string>;
  /** When the access token in the JSON of such a file expires, in milliseconds since 1970. */
  expiresAt?(login: unknown): number | undefined;
  /** Copied, so that the agent can't change what the user's own sessions run. */
  settings: Record<string, string>;
  /** Further files, with their text. */
  written?: Record<string, string>;
  /** Folders that the agent must find read-only. */
  frozen?: string[];
  /** Folders that its commands need. The rest of `Setup.folder` is hidden from them. */
  shared?: string[];
  /** Its provider's hosts, as `project.sandbox.hosts` writes them. */
  hosts: string[];
  /** True only if a subscription is known to pay. */
  subscription: boolean;
}

export interface AgentUsage {
  model?: string;
  /** Includes the two cache counts. */
  input_tokens: number;
  output_tokens: number;
  cache_read_tokens?: number;
  cache_write_tokens?: number;
  usd?: number;
  /** It costs money although the login is a subscription. */
  billed?: boolean;
}

/** `shared` paths are inside `hidden` ones, and stay accessible. */
export type InnerSandbox = Omit<Sandbox, "readable"> & { shared: string[] };

/** One run of an agent on one prompt. */
export interface AgentSession extends AgentSetup {
  prompt: string;
  root: string;
  /** The names of the variables that only the agent may see. */
  secrets: string[];
  /** The limits for the agent's own commands, if a nested sandbox can start. */
  inner?: InnerSandbox;
  run(
    command: Command,
    io: { input: string | Readable; signal?: AbortSignal; onStdout(text: string): void },
  ): Promise<ProcessResult>;
  reportToolCall(call: { name: string; input: unknown; ok: boolean }): void;
  /** Whether a subscription pays. */
  subscription: boolean;
  /** The dollars that the budget has left. Absent if it sets no limit, or a subscription pays. */
  budget?: number;
  /** Whether Forge knows what the model's tokens cost. */
  hasPrice(model: string): boolean;
  /** Journals usage, and returns the dollars that it counts as. */
  recordUsage(usage: AgentUsage): number;
  /** Call it before the agent's next model call. It stops the agent if the budget is spent. */
  checkBudget(): void;
  reportRateLimit(limit: Omit<RateLimit, "agent">): void;
}

/** The agent's own account of why it stopped. What its commands printed is never taken for one. */
export interface AgentFailure {
  message: string;
  status?: number;
  resetsAt?: Date;
  /** The sandbox has no such program. */
  notFound?: boolean;
}

export interface AgentResult {
  /** The agent's last message. */
  text: string;
  /** The model refused to continue. */
  refused?: boolean;
  failure?: AgentFailure;
}

export interface Agent {
  name: string;
  /** Absent if the user names the program. */
  program?: { name: string; install: string };
  /** How to log in again. */
  loginAdvice: string;
  /** As a worker, it is certain to load the first of these files that the top of its worktree has. */
  loadsInstructions?(env: Environment): string[];
  login(setup: AgentSetup): Login | Promise<Login>;
  run(conversation: AgentSession): Promise<AgentResult>;
}
