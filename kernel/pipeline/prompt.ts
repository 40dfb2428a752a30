import type { Prompt } from "../contracts/hooks.js";
import type { Host } from "../host/host.js";

export async function renderPrompt(
  host: Pick<Host, "dispatcher" | "redactor">,
  prompt: Prompt,
  signal: AbortSignal,
): Promise<string> {
  const scope = { epic: prompt.epic?.id, subtask: prompt.subtask?.id };
  const { sections } = await host.dispatcher.waterfall("prompt", prompt, { signal, scope });
  return host.redactor
    .data(sections)
    .filter(({ text }) => text.trim())
    .map(({ title, text }) => `${title && `## ${title}\n`}${text.trim()}\n`)
    .join("\n");
}
