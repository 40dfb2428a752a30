import type { Plan, Proven, Subtask, TapContext } from "forge-agent";
import type { Opinion, PlanValidationCache } from "./agents.js";
import type { CodeGraphs, CodeSearch, McpContextServer, Memory } from "./context.js";
import type { Conversations, Tools } from "./conversations.js";
import type { Costs } from "./costs.js";
import type { DockerEngine } from "./docker.js";
import type { Examiner } from "./exam.js";
import type { ConnectGitHost } from "./git-host.js";
import type { Instructions } from "./instructions.js";
import type { LocalEffects } from "./local-effects.js";
import type { ModelContext, Models } from "./models.js";
import type { Diagnosis, Profile, TrustRecord, TrustTier } from "./oversight.js";
import type { Recordings } from "./recordings.js";
import type { Roles } from "./roles.js";
import type { ProjectSetup, SetupRequest } from "./setup.js";

declare module "forge-agent" {
  interface Services {
    /** Calls models, within the budget and the rate limits. */
    models: Models;
    /** Each role's prompt and model settings. */
    roles: Roles;
    /** The tokens and dollars spent so far. */
    costs: Costs;
    /** Recorded model calls, for replay. */
    recordings: Recordings;
    /** Answers `models.ask` when no model is configured. It gets the complete prompt, and records its own usage. */
    "fallback-model": {
      ask(question: { role: string; prompt: string; commit?: string }, context: ModelContext): Promise<string>;
    };
    /** Runs the built-in agent: a model that calls tools in a loop. */
    conversations: Conversations;
    /** The tools that plugins offer to the built-in agent. */
    tools: Tools;
    /** Holds back the files that take effect outside the sandbox, when an agent works in the user's own folder. */
    "local-effects": LocalEffects;

    /** The URL of a module that exports `parse(path, text)`, for checks. */
    parser: string;
    /** The symbols and imports of each file. */
    graph: CodeGraphs;
    /** Searches the code by keyword and by meaning. */
    search: CodeSearch;
    /** Past changes and lessons. */
    memory: Memory;
    /** The project's AGENTS.md, CLAUDE.md, rules and skills. */
    instructions: Instructions;
    /** Serves search, the code graph and memory to an external agent. Absent when `features.mcp_tools` is off. */
    mcp: McpContextServer;

    /** Plans an epic again, given the faults of its last plan. Resolves to an empty list if it has no plan to offer. */
    decomposer: (plan: Plan, faults: string[], context: TapContext) => Promise<Subtask[]>;
    /** Remembers which plans passed validation. */
    "validated-plans": PlanValidationCache;
    /** Decides between reviewers who disagree. Resolves to undefined if the model's answer was unusable. */
    arbiter: (proven: Proven, opinions: Opinion[], context: TapContext) => Promise<Opinion | undefined>;
    /** Writes held-out tests for a task, and rules on those that fail. */
    examiner: Examiner;

    /** Finds the commands that set up and test each project, with a model's help if its own recipes fail. */
    setup: (request: SetupRequest) => Promise<ProjectSetup[]>;

    /** The quality profile in use. */
    profile: Profile;
    /** The track record of each worker and model. */
    trust: { standings(): (TrustRecord & { tier: TrustTier })[] };
    /** Rejected attempts by class of failure, the most frequent first. */
    diagnostics: { classes(): Diagnosis[] };

    /** Connects to the git host that `git_host` names. */
    [host: `git-host.${string}`]: ConnectGitHost;

    /** The Docker engine at DOCKER_HOST, or at its default socket. */
    docker: DockerEngine;
  }
}
