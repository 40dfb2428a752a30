import type { ModelMessage } from "ai";
import { clip, type Forge, type Site } from "forge-agent";
import {
  CHARACTERS_PER_TOKEN,
  ContextOverflow,
  estimateTokens,
  jsonInstructions,
  type ModelContext,
  type ModelReply,
  type Models,
  type Question,
  readStructured,
  shortenPrompt,
  systemPrompt,
  type Tool,
  toWellFormed,
  withoutRolePrompt,
} from "forge-agent/api";
import { z } from "zod";

const MAX_TRIES = 2;
/** Of the context window. The rest is for the answer. */
const PROMPT_SHARE = 0.7;
const READING_TURNS = 25;
const FOLLOW_UP_TURNS = 4;
const WRONG_ANSWER_CHARACTERS = 2000;
const CUT_OFF = "It was cut off at the length limit, so keep it shorter.";

type Answer = Pick<ModelReply, "text" | "truncated" | "refusal">;

/** Plain text doesn't pass through the `prompt` hook, which adds the project's instructions. */
async function withInstructions(forge: Forge, prompt: string, commit?: string): Promise<string> {
  const read = forge.has("instructions") ? await (await forge.use("instructions")).atBase(commit) : undefined;
  const instructions = await read?.({ alreadySent: prompt });
  return instructions ? `${prompt}\n\n${instructions}` : prompt;
}

/** Other tools, such as a search of past attempts, could show a judging role what a worker wrote. */
const readingTools = (tools: Tool[]): Tool[] =>
  tools.filter(({ name }) => ["read_file", "search", "list_files"].includes(name));

/** Puts one question to a role's model or to the stand-in, and once more, with the fault, if the answer doesn't fit. */
export async function ask(
  forge: Forge,
  models: Pick<Models, "model" | "reply" | "admit">,
  { role, prompt, schema, temperature, commit }: Question & { schema?: z.ZodType },
  context: ModelContext,
): Promise<unknown> {
  const definition = (await forge.use("roles")).get(role);
  const given = typeof prompt === "string" ? undefined : prompt;
  const billedContext = { ...context, epic: context.epic ?? given?.epic?.id };
  const rendered = given
    ? await forge.prompt({ commit, ...given, role }, context.signal)
    : await withInstructions(forge, `${prompt}`, commit);
  const system = systemPrompt(role, definition.prompt);
  const format = schema && jsonInstructions(z.toJSONSchema(schema, { io: "input", unrepresentable: "any" }));
  const whole = withoutRolePrompt(rendered, definition);
  const withFormat = (task: string) => [task, format].filter(Boolean).join("\n\n");
  const retryMessages: ModelMessage[] = [];

  const askFallback = async (): Promise<Answer> => {
    await models.admit(billedContext);
    const history = retryMessages.map(({ role, content }) => (role === "user" ? content : `You answered:\n${content}`));
    const question = { role, prompt: [system, withFormat(whole), ...history].join("\n\n") };
    const text = await (await forge.use("fallback-model")).ask(
      { ...question, commit: commit ?? given?.commit },
      billedContext,
    );
    return { text, truncated: false };
  };

  let [task, ceiling] = [whole, Infinity];
  /** False where that makes it no shorter. */
  const fit = (): boolean => {
    const window = models.model(definition.model)?.contextWindow ?? Infinity;
    const shorter = shortenPrompt(
      whole,
      Math.min(ceiling, window * PROMPT_SHARE - estimateTokens([system, format, retryMessages])),
    );
    if (shorter.length >= task.length) return false;
    task = shorter;
    const notice = `The ${role}'s prompt is too long for its model, so it reads only a part. Give it a larger model.`;
    context.emit({
      type: "prompt_shortened",
      role,
      before: estimateTokens(whole),
      after: estimateTokens(task),
      notice,
    });
    return true;
  };
  const askModel = async (): Promise<Answer> => {
    // Some servers drop the start of a long prompt without a word, so one that is known not to fit is never sent.
    fit();
    const messages: ModelMessage[] = [{ role: "user", content: withFormat(task) }, ...retryMessages];
    try {
      const json = schema && definition.json_mode;
      return await models.reply({ role, system, messages, temperature, json }, billedContext);
    } catch (error) {
      if (!(error instanceof ContextOverflow)) throw error;
      ceiling = task.length / CHARACTERS_PER_TOKEN / 2;
      if (!fit()) throw error;
      return askModel();
    }
  };

  /** One conversation, in which the model may read and search the commit. A second question continues it. */
  let conversation: string | undefined;
  const askWithTools = async (site: Site): Promise<Answer> => {
    fit();
    const followUp = conversation && retryMessages.at(-1)?.content;
    const prompt = followUp ? `${followUp}` : withFormat(task);
    const request = { role, prompt, site, id: conversation, temperature, readOnly: true, choose: readingTools };
    const maxTurns = followUp ? FOLLOW_UP_TURNS : (definition.max_turns ?? READING_TURNS);
    const { id, ended, text } = await (await forge.use("conversations")).run({ ...request, maxTurns }, billedContext);
    if (ended === "refused") return { text: "", truncated: false, refusal: text };
    conversation = ended === "context_full" ? undefined : id;
    if (conversation) return { text, truncated: false };
    ceiling = task.length / CHARACTERS_PER_TOKEN / 2;
    return fit() ? askWithTools(site) : askModel();
  };

  const question = { role, schema, later: retryMessages };
  if (!models.model(definition.model) && forge.has("fallback-model")) return readAnswer(question, askFallback, context);
  const code = commit ?? given?.commit;
  if (!code || !definition.read_code || definition.json_mode || !forge.has("conversations"))
    return readAnswer(question, askModel, context);
  const tree = forge.has("instructions") ? await (await forge.use("instructions")).restoredIn(code) : undefined;
  return forge.withSite({ purpose: "read", commit: code, tree, signal: context.signal }, (site) =>
    readAnswer(question, () => askWithTools(site), context),
  );
}

/** `later` gets each unusable answer, and what was wrong with it. */
async function readAnswer(
  { role, schema, later }: { role: string; schema?: z.ZodType; later: ModelMessage[] },
  answer: () => Promise<Answer>,
  context: ModelContext,
): Promise<unknown> {
  if (!schema) return (await answer()).text;
  for (let tries = 1; tries <= MAX_TRIES; tries++) {
    const reply = await answer().catch((error: unknown) =>
      error instanceof ContextOverflow ? error : Promise.reject(error),
    );
    if (reply instanceof ContextOverflow) {
      context.emit({ type: "model_answer_unusable", role, fault: reply.message, answer: "" });
      break;
    }
    const { text, truncated, refusal } = reply;
    if (refusal !== undefined) {
      context.emit({ type: "model_answer_unusable", role, fault: "The model refused.", answer: clip(refusal, 1000) });
      break;
    }
    const read = truncated ? { fault: CUT_OFF } : readStructured(text, schema);
    if ("value" in read) return read.value;
    context.emit({ type: "model_answer_unusable", role, fault: read.fault, answer: clip(text, 1000) });
    later.push(
      { role: "assistant", content: toWellFormed(clip(text.trim(), WRONG_ANSWER_CHARACTERS)) || "(no answer)" },
      { role: "user", content: `That answer can't be used. ${read.fault}\nAnswer again, with one JSON value only.` },
    );
  }
  return undefined;
}
