import type { Kind } from "forge-agent";

/** What stays the same from call to call. */
export interface ForgeConfig {
  /** The command to start, unless FORGE_PATH names one. */
  forgePath?: string;
  /** provider/model. `options.model` overrides it. */
  model?: string;
}

export interface ProcessOptions {
  /** The folder to work in. Default: this process's. */
  cwd?: string;
  /** Laid over this process's environment. `undefined` removes a variable. */
  env?: Record<string, string | undefined>;
  /** Gets standard error as it comes. */
  stderr?: (text: string) => void;
  /** Aborting ends the whole process tree, and throws `ForgeAbortError`. */
  abortController?: AbortController;
}

export type ReasoningEffort = "none" | "minimal" | "low" | "medium" | "high" | "xhigh" | "max";

/** A value may name a variable of the environment as `${NAME}`. */
export type McpServer =
  | {
      type?: "stdio";
      command: string;
      args?: readonly string[];
      env?: Record<string, string>;
      /** False runs the command outside the sandbox. */
      isolated?: boolean;
    }
  | { type?: "http" | "sse"; url: string; headers?: Record<string, string> };

export interface QueryOptions extends ProcessOptions {
  /** A role of studio/agents/. Default: assistant. */
  agent?: string;
  /** Goes on with this conversation, or starts one under this id. */
  conversationId?: string;
  /** Goes on with the last conversation in this folder. */
  continue?: boolean;
  /** Goes on with this conversation, which must exist. */
  resume?: string;
  title?: string;
  /** The name of a git worktree to work in, which is kept. */
  sandbox?: string;
  maxTurns?: number;
  /** The tools on offer, by name or glob. An empty list means none. */
  tools?: readonly string[];
  /** Of those, only these. An empty list means none. */
  allowedTools?: readonly string[];
  disallowedTools?: readonly string[];
  /** provider/model. */
  model?: string;
  /** In place of the role's prompt. */
  systemPrompt?: string;
  reasoningEffort?: ReasoningEffort;
  /** Beside those of the project's config, for this call alone. */
  mcpServers?: Record<string, McpServer>;
  /** `result` is then the JSON text in the reply, unchecked, or else the reply unchanged. */
  outputFormat?: { type: "json_schema"; schema: object };
}

export interface VerifyOptions extends ProcessOptions {
  /** Default: the merge base with the default branch. */
  base?: string;
  /** Default: the working tree, untracked files included. */
  head?: string;
  kind?: Kind;
  /** Parts of the ids of tests that must run and pass. */
  mustPass?: readonly string[];
  /** Globs of the test files whose expectations may change. */
  changesTests?: readonly string[];
  /** The path of a completion.json to hold against the results. */
  claim?: string;
  mutate?: boolean;
  /** The path of a config to read in place of the base's. */
  configFile?: string;
  isolation?: string;
  profile?: string;
}

export interface RunOptions extends ProcessOptions {
  /** Default: true. False waits for more epics when the backlog is worked. */
  once?: boolean;
  maxTasks?: number;
  maxEpicRetries?: number;
  /** A moment, a while (90m) or a time of day (06:30) at which to stop cleanly. */
  until?: string | Date;
  /** provider/model. */
  model?: string;
  isolation?: string;
  profile?: string;
}
