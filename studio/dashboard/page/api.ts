import { el } from "./elements.js";

const token = new URLSearchParams(location.search).get("token");

/** Reads, or with a body, asks for a change. A refusal throws the server's own words. */
export async function ask<Answer>(path: string, body?: object): Promise<Answer> {
  const change = body && { method: "POST", headers: { authorization: `Bearer ${token}` }, body: JSON.stringify(body) };
  const response = await fetch(`/api/${path}`, change).catch(() => {
    throw new Error("Forge no longer answers, so this is the last that was seen. `forge dashboard` serves it again.");
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

/** A button that changes something. Without the token it is disabled, and says why. */
export function changeButton(label: string, classes: string, act: () => Promise<void>): HTMLButtonElement {
  const button = el("button", classes, label);
  button.disabled = !token;
  if (!token) button.title = "Open the URL that Forge printed, with its token, to make changes.";
  button.onclick = async () => {
    button.disabled = true;
    await act();
    button.disabled = false;
  };
  return button;
}
