import { type Forge, setting, Unavailable, UsageError } from "forge-agent";
import { z } from "zod";
import { parseJson } from "#kit";
import { createFetch, shorten } from "#shared";

export const GITHUB = setting(
  "github",
  z
    .strictObject({
      remote: z.string().default("origin").describe("The git remote to push to and fetch from."),
      repository: z
        .string()
        .regex(/^[\w.-]+\/[\w.-]+$/, "must be OWNER/NAME")
        .optional()
        .describe("OWNER/NAME. Default: from the remote's URL, or GITHUB_REPOSITORY."),
      api_url: z.string().optional().describe("Default: GITHUB_API_URL, or GitHub's own."),
    })
    .prefault({}),
  { why: "says where your token and code are sent" },
);
export const TOKEN_VARIABLES = ["GITHUB_TOKEN", "GH_TOKEN"];

const NAME_IN_URL = /^(?:https?:|ssh:|[\w.-]+@).*?[:/]([\w.-]+\/[\w.-]+?)(?:\.git)?\/?$/;
const NEXT_PAGE = /<([^>]+)>;\s*rel="next"/;

export interface GitHub {
  owner: string;
  /** `path` is relative to the repository's own. */
  send<Answer>(method: string, path: string, schema: z.ZodType<Answer>, body?: object): Promise<Answer>;
  /** Every page of a list. */
  list<Item>(path: string, schema: z.ZodType<Item>): Promise<Item[]>;
}

export async function connect(
  forge: Forge,
  signal: AbortSignal,
  { needsToken }: { needsToken: boolean },
): Promise<GitHub> {
  const { remote, repository, api_url } = forge.setting(GITHUB);
  const token = TOKEN_VARIABLES.map((name) => forge.env[name]?.trim()).find(Boolean);
  if (needsToken && !token)
    throw new UsageError("delivery is pr, and GITHUB_TOKEN is not set. Put a token in the environment or .env.");
  const url = await forge.repository.gitOrUndefined(["config", `remote.${remote}.url`]);
  const name = repository ?? url?.match(NAME_IN_URL)?.[1] ?? forge.env.GITHUB_REPOSITORY;
  if (!name)
    throw new UsageError(`The remote ${remote} names no GitHub repository. Set github.repository to OWNER/NAME.`);
  const api = api_url ?? (forge.env.GITHUB_API_URL || "https://api.github.com");
  if (!/^https?:/.test(api) || !URL.canParse(api))
    throw new UsageError(`GitHub's API can't be at "${api}". Set github.api_url to a URL that starts with https://.`);
  const root = new URL(`${api.replace(/\/$/, "")}/repos/${name}/`);
  const fetch = createFetch(forge.env);

  const request = async <Answer>(method: string, path: string, schema: z.ZodType<Answer>, body?: object) => {
    const address = new URL(path, root);
    if (address.origin !== root.origin)
      throw new Unavailable(`GitHub named a next page at ${address.origin}, where the token doesn't go.`);
    const headers = {
      accept: "application/vnd.github+json",
      "x-github-api-version": "2022-11-28",
      "user-agent": "forge-agent",
      "content-type": "application/json",
      ...(token && { authorization: `Bearer ${token}` }),
    };
    const response = await fetch(address, {
      method,
      headers,
      body: body && JSON.stringify(body),
      signal: AbortSignal.any([signal, AbortSignal.timeout(60_000)]),
    }).catch((error: Error) => {
      throw new Unavailable(
        `${root.origin} can't be reached (${error.cause ?? error.message}). Check the network, or github.api_url.`,
      );
    });
    const text = await response.text();
    const answer = schema.safeParse(parseJson(text));
    if (response.ok && answer.success)
      return { answer: answer.data, next: response.headers.get("link")?.match(NEXT_PAGE)?.[1] };
    throw new Unavailable(
      `GitHub answered ${response.status} to ${method} ${address.pathname}: ${shorten(text, 400)}${adviceOn(response)}`,
    );
  };
  return {
    owner: name.split("/")[0] ?? "",
    send: async (...call) => (await request(...call)).answer,
    async list<Item>(path: string, schema: z.ZodType<Item>) {
      let page = await request("GET", path, schema.array());
      const items = [...page.answer];
      while (page.next) {
        page = await request("GET", page.next, schema.array());
        items.push(...page.answer);
      }
      return items;
    },
  };
}

function adviceOn({ ok, status }: Response): string {
  if (ok) return " That is not an answer of GitHub's API. Check github.api_url.";
  return [401, 403, 404].includes(status) ? " Check GITHUB_TOKEN and its rights to this repository." : "";
}
