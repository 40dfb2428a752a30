import type { Kind } from "#kernel";

/** Settings to share between calls. It is the last argument of `verify` and `run`, and `config` in `query`. */
export interface ForgeConfig {
  /** The command to start, unless FORGE_PATH names one. */
  forgePath?: string;
  /** provider/model. `options.model` overrides it. */
  model?: string;
}

/** The options that every call takes. */
export interface ProcessOptions {
  /** The folder to work in. Default: this process's. */
  cwd?: string;
  /** Variables to add to this process's environment. `undefined` removes a variable. */
  env?: Record<string, string | undefined>;
  /** Called with each chunk of standard error. */
  stderr?: (text: string) => void;
  /** Aborting ends the whole process tree, and throws `ForgeAbortError`. */
  abortController?: AbortController;
}

/** How much the model may think before it answers. */
export type ReasoningEffort = "none" | "minimal" | "low" | "medium" | "high" | "xhigh" | "max";

/** An MCP server: a command or a URL. A value may refer to an environment variable as `${NAME}`. */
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

/** The options of `query`. Most of them map to flags of `forge -p`. */
export interface QueryOptions extends ProcessOptions {
  /** A role in studio/agents/. Default: assistant. */
  agent?: string;
  /** Continues this conversation, or starts one under this id. */
  conversationId?: string;
  /** Continues the last conversation in this folder. */
  continue?: boolean;
  /** Continues this conversation, which must exist. */
  resume?: string;
  title?: string;
  /** The name of a git worktree to work in, which is kept. */
  sandbox?: string;
  maxTurns?: number;
  /** The available tools, by name or glob. An empty list means none. */
  tools?: readonly string[];
  /** Narrows `tools` to these. An empty list means none. */
  allowedTools?: readonly string[];
  disallowedTools?: readonly string[];
  /** provider/model. */
  model?: string;
  /** Replaces the role's prompt. */
  systemPrompt?: string;
  reasoningEffort?: ReasoningEffort;
  /** Extra servers for this call, in addition to those in the config. */
  mcpServers?: Record<string, McpServer>;
  /** `result` is then the JSON text in the reply, unchecked, or else the reply unchanged. */
  outputFormat?: { type: "json_schema"; schema: object };
}

/** The options of `verify`. They map to the flags of `forge verify`. */
export interface VerifyOptions extends ProcessOptions {
  /** Default: the merge base with the default branch. */
  base?: string;
  /** Default: the working tree, untracked files included. */
  head?: string;
  /** What the change was meant to do, or `@FILE`. If there is a model, the change is examined against it. */
  task?: string;
  /** A folder of tests that must pass, each at its path in the repository. */
  heldOut?: string;
  kind?: Kind;
  /** Parts of the ids of tests that must run and pass. */
  mustPass?: readonly string[];
  /** Globs of the test files whose expectations may change. */
  changesTests?: readonly string[];
  /** The path of a completion.json to check against the results. */
  claim?: string;
  mutate?: boolean;
  /** The path of a config to read in place of the base's. */
  configFile?: string;
  isolation?: string;
  profile?: string;
}

/** The options of `run`. They map to the flags of `forge run`. */
export interface RunOptions extends ProcessOptions {
  /** Default: true. With false, the run waits for new epics when the backlog is finished. */
  once?: boolean;
  maxTasks?: number;
  maxEpicRetries?: number;
  /** When to stop: a date, a duration (90m) or a time of day (06:30). */
  until?: string | Date;
  /** provider/model. */
  model?: string;
  isolation?: string;
  profile?: string;
}
