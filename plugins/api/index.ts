// The entry `forge-agent/api`: the stages, the types of the built-in services, and helpers for prompts.

export type { Opinion, PlanValidationCache } from "./agents.js";
export { CodeGraph } from "./code-graph.js";
export type { CodeGraphs, CodeSearch, McpContextServer, Memory } from "./context.js";
export { withinTokens } from "./context-budget.js";
export type { ConversationRequest, ConversationResult, Conversations, Tool, Tools } from "./conversations.js";
export type { Costs } from "./costs.js";
export type { DockerEngine } from "./docker.js";
export type { Examiner } from "./exam.js";
export { codeFence, formatFindings } from "./findings.js";
export type {
  ConnectGitHost,
  Conversation,
  GitHost,
  HostCheck,
  HostComment,
  HostIssue,
  HostPullRequest,
  HostUser,
} from "./git-host.js";
export type { Instructions } from "./instructions.js";
export type { LocalEffects } from "./local-effects.js";
export {
  ContextOverflow,
  type ModelContext,
  type ModelReply,
  type ModelRequest,
  type Models,
  type Question,
} from "./models.js";
export type { Diagnosis, Profile, TrustRecord } from "./oversight.js";
export type { Recordings } from "./recordings.js";
export type { RoleDefinition, Roles } from "./roles.js";
export type { ProjectSetup, SetupRequest } from "./setup.js";
export { STAGE } from "./stages.js";
export { estimateTokens } from "./tokens.js";
