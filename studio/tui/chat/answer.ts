import type { Session } from "#internal";
import { sanitizeLine } from "../../cli/terminal.js";
import { Proposal } from "./proposal.js";

interface Question {
  /** The conversation to continue. */
  id: string;
  prompt: string;
  signal: AbortSignal;
  onText(text: string): void;
}

/** One turn of the conversation. The model can read and propose; only the loop changes files. */
export async function answer(
  { forge, project }: Session,
  { id, prompt, signal, onText }: Question,
): Promise<{ text: string; proposal?: Proposal }> {
  const conversations = await forge.use("conversations");
  let proposal: Proposal | undefined;
  const propose = {
    name: "propose_epic",
    description: "Put a change before the user. If they agree, workers build it and Forge proves it.",
    input: Proposal,
    async run(input: unknown) {
      proposal = Proposal.parse(input);
      return "The user will see it next. Nothing is built yet. End your turn with one sentence.";
    },
  };
  const { text, ended } = await forge.withSite({ root: project.home, signal }, (site) =>
    conversations.run(
      {
        id,
        role: "chat",
        prompt,
        site,
        inUsersFolder: true,
        readOnly: true,
        tools: [propose],
        onMessage(message) {
          if (message.type === "assistant") onText(message.content);
          if (message.type === "tool_use") onText(`\n· ${sanitizeLine(message.name)}\n`);
        },
      },
      { signal, emit: forge.emit },
    ),
  );
  const cutShort = `The model stopped with no answer (${ended.replace("_", " ")}). Ask again, or start a new conversation with /new.`;
  return { text: ended === "answered" ? text : cutShort, proposal };
}
