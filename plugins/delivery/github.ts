import { type Forge, setting, Unavailable, UsageError } from "forge-agent";
import { z } from "zod";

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
);
export const TOKEN_VARIABLES = ["GITHUB_TOKEN", "GH_TOKEN"];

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
  const url = await forge.repository.ask(["config", `remote.${remote}.url`]);
  const name =
    repository ??
    url?.match(/^(?:https?:|ssh:|[\w.-]+@).*?[:/]([\w.-]+\/[\w.-]+?)(?:\.git)?\/?$/)?.[1] ??
    forge.env.GITHUB_REPOSITORY;
  if (!name)
    throw new UsageError(`The remote ${remote} names no GitHub repository. Set github.repository to OWNER/NAME.`);
  const root = new URL(
    `${(api_url ?? forge.env.GITHUB_API_URL ?? "https://api.github.com").replace(/\/$/, "")}/repos/${name}/`,
  );

  const request = async (method: string, address: URL, body?: object) => {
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
    if (response.ok) return response;
    const advice = [401, 403, 404].includes(response.status)
      ? " Check GITHUB_TOKEN and its rights to this repository."
      : "";
    throw new Unavailable(
      `GitHub answered ${response.status} to ${method} ${address.pathname}: ${(await response.text()).slice(0, 400)}${advice}`,
    );
  };
  return {
    owner: name.split("/")[0] ?? "",
    send: async (method, path, schema, body) =>
      schema.parse(await (await request(method, new URL(path, root), body)).json()),
    async list(path, schema) {
      const items = [];
      for (let next: string | undefined = path; next; ) {
        const response = await request("GET", new URL(next, root));
        items.push(...schema.array().parse(await response.json()));
        next = response.headers.get("link")?.match(/<([^>]+)>;\s*rel="next"/)?.[1];
      }
      return items;
    },
  };
}
