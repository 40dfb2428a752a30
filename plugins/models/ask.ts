import type { ModelMessage } from "ai";
import { clip, type Forge } from "forge-agent";
import { z } from "zod";
import { systemPrompt, withoutRolePrompt } from "./roles.js";
import type { ModelContext, Models, Question } from "./services.js";
import { formatRequest, readStructured } from "./structured.js";

const TRIES = 2;

/** Puts one question to a role's model or to the stand-in, and once more, with the fault, if the answer doesn't fit. */
export async function ask(
  forge: Forge,
  models: Pick<Models, "model" | "reply" | "admit">,
  { role, prompt, schema, temperature, commit }: Question & { schema?: z.ZodType },
  context: ModelContext,
): Promise<unknown> {
  const definition = (await forge.use("roles")).get(role);
  const given = typeof prompt === "string" ? undefined : prompt;
  const paidBy = { ...context, epic: context.epic ?? given?.epic?.id };
  const rendered = given ? await forge.prompt({ commit, ...given, role }, context.signal) : `${prompt}`;
  const system = systemPrompt(role, definition.prompt);
  const format = schema && formatRequest(z.toJSONSchema(schema, { io: "input", unrepresentable: "any" }));
  const content = [withoutRolePrompt(rendered, definition), format].filter(Boolean).join("\n\n");
  const messages: ModelMessage[] = [{ role: "user", content }];

  const answer = async (): Promise<string> => {
    if (models.model(definition.model) || !forge.has("stand-in")) {
      const json = schema && definition.json_mode;
      return (await models.reply({ role, system, messages, temperature, json }, paidBy)).text;
    }
    await models.admit(paidBy);
    const said = messages.map(({ role, content }) => (role === "user" ? content : `You answered:\n${content}`));
    const question = { role, prompt: [system, ...said].join("\n\n"), commit: commit ?? given?.commit };
    return (await forge.use("stand-in")).ask(question, paidBy);
  };

  for (let tries = 1; ; tries++) {
    const text = await answer();
    if (!schema) return text;
    const read = readStructured(text, schema);
    if ("value" in read) return read.value;
    context.emit({ type: "model_answer_unusable", role, fault: read.fault, answer: clip(text, 1000) });
    if (tries === TRIES) return undefined;
    messages.push(
      { role: "assistant", content: clip(text.trim(), 8000) || "(no answer)" },
      { role: "user", content: `That answer can't be used. ${read.fault}\nAnswer again, with one JSON value only.` },
    );
  }
}
