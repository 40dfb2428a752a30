import { type Environment, suggest, UsageError } from "forge-agent";
import type { ProviderFields } from "./settings.js";

export const OPENAI_URL = "https://api.openai.com/v1";
export const STALL_SECONDS = 240;

/** `url_env` names the variable that points the provider at another server. */
const KNOWN: Record<string, ProviderFields & { url_env?: string }> = {
  openai: { url: OPENAI_URL, url_env: "OPENAI_URL", api_key_env: "OPENAI_API_KEY" },
  anthropic: {
    type: "anthropic",
    url: "https://api.anthropic.com/v1",
    url_env: "ANTHROPIC_URL",
    api_key_env: "ANTHROPIC_API_KEY",
  },
  openrouter: { url: "https://openrouter.ai/api/v1", url_env: "OPENROUTER_URL", api_key_env: "OPENROUTER_API_KEY" },
  bedrock: { type: "bedrock", url_env: "BEDROCK_URL", api_key_env: "AWS_BEARER_TOKEN_BEDROCK" },
};
const AWS_KEYS = ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"];

type Providers = Record<string, ProviderFields>;

export const keyVariables = (providers: Providers): string[] => [
  ...[...Object.values(KNOWN), ...Object.values(providers)].flatMap(({ api_key_env }) => api_key_env ?? []),
  ...AWS_KEYS,
];

/** Where a model is served, and how to get in. */
export interface Endpoint extends ProviderFields {
  /** As the user wrote it: provider/model. */
  id: string;
  provider: string;
  model: string;
  stall_seconds: number;
  key?: string;
  aws?: { accessKeyId: string; secretAccessKey: string; sessionToken?: string };
}

/** Throws a `UsageError` where the provider is unknown, or lacks its URL or key. */
export function endpointOf(id: string, providers: Providers, env: Environment): Endpoint {
  const [provider = "", ...rest] = id.split("/");
  const names = [...new Set([...Object.keys(KNOWN), ...Object.keys(providers)])];
  if (!names.includes(provider))
    throw new UsageError(
      `The model ${id} names the provider "${provider}", which is not under \`providers\` in the config. ${suggest(provider, names)}`,
    );
  const variable = (name?: string) => (name && env[name]?.trim()) || undefined;
  const { url_env, ...known } = KNOWN[provider] ?? {};
  const fields = { stall_seconds: STALL_SECONDS, ...known, ...providers[provider] };
  const url = variable(url_env) ?? fields.url;
  const endpoint = { ...fields, id, provider, model: rest.join("/"), url, key: variable(fields.api_key_env) };
  const lacks = (what: string) => new UsageError(`The model ${id} needs ${what}.`);

  if (url ? !/^https?:\/\//.test(url) || !URL.canParse(url) : fields.type !== "bedrock")
    throw lacks(
      `a base URL such as http://127.0.0.1:8080/v1. Set ${variable(url_env) ? url_env : `providers.${provider}.url`} to one`,
    );
  if (/[^ -~]/.test(endpoint.key ?? ""))
    throw lacks(`a key of plain characters on one line. Correct ${fields.api_key_env}`);
  if (fields.type !== "bedrock") {
    // A server of one's own may ask for no key.
    const needsKey = url === known.url || providers[provider]?.api_key_env;
    if (needsKey && !endpoint.key) throw lacks(`a key. Set ${fields.api_key_env} in the environment or in .env`);
    return endpoint;
  }

  const region = fields.region ?? variable("AWS_REGION") ?? variable("AWS_DEFAULT_REGION");
  if (!region) throw lacks(`a region. Set AWS_REGION, or providers.${provider}.region`);
  const profile = fields.profile ?? variable("AWS_PROFILE");
  const [accessKeyId, secretAccessKey, sessionToken] = AWS_KEYS.map(variable);
  const aws = accessKeyId && secretAccessKey ? { accessKeyId, secretAccessKey, sessionToken } : undefined;
  if (!endpoint.key && !profile && !aws)
    throw lacks("a key. Set AWS_BEARER_TOKEN_BEDROCK, or AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY");
  return { ...endpoint, region, profile, aws };
}
