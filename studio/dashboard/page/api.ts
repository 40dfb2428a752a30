import { el } from "./elements.js";

const token = new URLSearchParams(location.search).get("token");

/** Sends a GET, or a POST if there is a body. An error response throws the server's message. */
export async function callApi<Answer>(path: string, body?: object): Promise<Answer> {
  const change = body && { method: "POST", headers: { authorization: `Bearer ${token}` }, body: JSON.stringify(body) };
  const response = await fetch(`/api/${path}`, change).catch(() => {
    throw new Error(
      "Lost the connection to Forge, so this page is out of date. Run `forge dashboard` to start it again.",
    );
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

/** A button that changes something. Without the token it is disabled, and says why. */
export function actionButton(label: string, classes: string, act: () => Promise<void>): HTMLButtonElement {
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
