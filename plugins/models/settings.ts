import { setting } from "forge-agent";
import { z } from "zod";
import { REASONING_EFFORTS } from "#shared";

const ChatAlias = z.enum(["primary", "secondary", "reasoning"]);

export const RoleFields = z
  .strictObject({
    extends: z.string().describe("A role to take the other fields from."),
    model: ChatAlias.describe("An alias of studio/models.yaml."),
    temperature: z.number().min(0).max(2),
    max_tokens: z.number().int().positive().describe("Tokens in one reply, thinking included."),
    reasoning_effort: z
      .enum([...REASONING_EFFORTS, "auto"])
      .describe("How hard the model thinks. `auto` leaves it to the model."),
    max_turns: z.number().int().positive().describe("Replies in one conversation. Unset, it grows with the task."),
    json_mode: z.boolean().describe("Have the server enforce JSON, if the answer is structured."),
    read_code: z.boolean().describe("Give a role that answers questions tools to read and search the code."),
    prompt: z.string().describe("What the role is told first."),
    ending: z.string().describe("What it is told last: how to finish."),
  })
  .partial();
export type RoleFields = z.infer<typeof RoleFields>;

export const ProviderFields = z
  .strictObject({
    type: z
      .enum(["openai", "openai-responses", "anthropic", "openrouter", "google", "vertex", "azure", "bedrock"])
      .describe("The protocol. Default: openai, for chat completions."),
    url: z.string().describe("The base URL."),
    api_key_env: z
      .string()
      .regex(/^[A-Za-z_]\w*$/, "must be the name of a variable, and not the key itself")
      .describe("The variable that holds the key."),
    region: z.string().describe("The AWS region, or the Vertex location."),
    project: z.string().describe("The Google Cloud project."),
    profile: z.string().describe("The AWS profile."),
    stream: z.boolean().describe("Turn it off for a server that can't stream."),
    max_retries: z
      .number()
      .int()
      .nonnegative()
      .describe("Retries of a transient failure. Default: 4, and 30 minutes of them in an outage."),
    stall_seconds: z.number().positive().describe("Silence after which a reply is given up. Default: 240."),
  })
  .partial();
export type ProviderFields = z.infer<typeof ProviderFields>;

const limit = (meaning: string) => z.number().int().positive().optional().describe(meaning);

export const AGENTS = setting(
  "agents",
  z.record(z.string(), RoleFields).default({}).describe("Each role's model alias, sampling and prompt, by role."),
);
export const PROVIDERS = setting(
  "providers",
  z.record(z.string(), ProviderFields).default({}).describe("Model servers, by the name before the / of a model id."),
  {
    why: "says where your keys and code are sent",
    when: (providers) =>
      Object.fromEntries(
        Object.entries(providers).map(([name, { stream, max_retries, stall_seconds, ...route }]) => [name, route]),
      ),
  },
);
export const RUN_BUDGET = setting(
  "budget.max_usd",
  z.number().nonnegative().default(20).describe("Dollars that one run may spend."),
);
export const EPIC_BUDGET = setting(
  "budget.max_usd_per_epic",
  z.number().nonnegative().optional().describe("Dollars that one epic may spend, until it is requeued."),
);
export const RECORD_LLM = setting(
  "features.record_llm",
  z.boolean().default(false).describe("Record model traffic, without secrets, for `forge canary --replay`."),
);
export const RECORDINGS_MB = setting(
  "recordings.max_mb",
  z
    .number()
    .positive()
    .default(200)
    .describe("Megabytes of recent model traffic to keep. Recordings for a baseline don't count."),
);
export const RATE_LIMITS = setting(
  "rate_limits",
  z
    .strictObject({
      requests_per_minute: limit("Model requests a minute."),
      tokens_per_minute: limit("Tokens a minute, in and out."),
      max_concurrent: limit("Model requests at once."),
    })
    .prefault({})
    .describe("Limits that all workers and roles share."),
);
