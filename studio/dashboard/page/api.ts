/// <reference lib="dom" />

export const token = new URLSearchParams(location.search).get("token");

const LOST_CONNECTION =
  "Lost the connection to Forge, so this page is out of date. Run `forge dashboard` to start it again.";

/** Sends a GET, or a POST if there is a body. An error response throws the server's message. */
export async function callApi<Answer>(path: string, body?: object, signal?: AbortSignal): Promise<Answer> {
  const request = {
    method: body ? "POST" : "GET",
    headers: { authorization: `Bearer ${encodeURIComponent(token ?? "")}` },
    body: body && JSON.stringify(body),
    signal,
  };
  const lost = (): never => {
    throw new Error(LOST_CONNECTION);
  };
  const response = await fetch(`/api/${path}`, request).catch(lost);
  const answer = await response.json().catch(lost);
  if (!response.ok) throw new Error(answer.error);
  return answer;
}
