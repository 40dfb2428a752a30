import type { ModelMessage } from "ai";
import { clip, type Forge, type Site } from "forge-agent";
import {
  ContextOverflow,
  estimateTokens,
  type ModelContext,
  type ModelReply,
  type Models,
  type Question,
  type RoleDefinition,
  type Tool,
} from "forge-agent/api";
import { z } from "zod";
import {
  CHARACTERS_PER_TOKEN,
  jsonInstructions,
  readStructured,
  shortenPrompt,
  systemPrompt,
  toWellFormed,
  withoutRolePrompt,
} from "#shared";

const MAX_TRIES = 2;
/** The prompt's share of the context window. The rest is for the answer. */
const PROMPT_SHARE = 0.7;
const READING_TURNS = 25;
const FOLLOW_UP_TURNS = 4;
const WRONG_ANSWER_CHARACTERS = 2000;
const CUT_OFF = "It was cut off at the length limit, so keep it shorter.";

type Gateway = Pick<Models, "model" | "reply" | "admit">;
type Asked = Question & { schema?: z.ZodType };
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

/** Asks a role's model, or the fallback if no model is configured. An answer that doesn't fit the schema gets one retry. */
export async function ask(forge: Forge, models: Gateway, question: Asked, context: ModelContext): Promise<unknown> {
  const { role, prompt } = question;
  const definition = (await forge.use("roles")).get(role);
  const hookInput = typeof prompt === "string" ? undefined : prompt;
  const commit = question.commit ?? hookInput?.commit;
  const rendered = hookInput
    ? await forge.prompt({ commit: question.commit, ...hookInput, role }, context.signal)
    : await withInstructions(forge, `${prompt}`, commit);
  const text = withoutRolePrompt(rendered, definition);
  const billedContext = { ...context, epic: context.epic ?? hookInput?.epic?.id };
  const asker = new Asker(forge, models, { ...question, definition, text, commit }, billedContext);

  if (!models.model(definition.model) && forge.has("fallback-model"))
    return asker.readAnswer(() => asker.askFallback());
  if (!commit || !definition.read_code || definition.json_mode || !forge.has("conversations"))
    return asker.readAnswer(() => asker.askModel());
  const tree = forge.has("instructions")
    ? await (await forge.use("instructions")).restoreInstructions(commit)
    : undefined;
  return forge.withSite({ purpose: "read", commit, tree, signal: context.signal }, (site) =>
    asker.readAnswer(() => asker.askWithTools(site)),
  );
}

interface RenderedQuestion extends Omit<Asked, "prompt"> {
  definition: RoleDefinition;
  /** The full prompt, without the role's own. */
  text: string;
}

/** The state of one question across its retries. */
class Asker {
  private readonly system: string;
  private readonly format?: string;
  /** Each unusable answer, followed by what was wrong with it. */
  private readonly retryMessages: ModelMessage[] = [];
  /** The prompt, shortened if the model needs that. */
  private task: string;
  private maxTaskTokens = Infinity;
  private conversationId?: string;

  constructor(
    private readonly forge: Forge,
    private readonly models: Gateway,
    private readonly question: RenderedQuestion,
    private readonly context: ModelContext,
  ) {
    const { role, definition, schema, text } = question;
    this.system = systemPrompt(role, definition.prompt);
    this.format = schema && jsonInstructions(z.toJSONSchema(schema, { io: "input", unrepresentable: "any" }));
    this.task = text;
  }

  /** Resolves to the answer's text or, with a schema, to its value. Undefined if no answer fits. */
  async readAnswer(getAnswer: () => Promise<Answer>): Promise<unknown> {
    const { schema } = this.question;
    if (!schema) return (await getAnswer()).text;
    for (let tries = 1; tries <= MAX_TRIES; tries++) {
      let answer: Answer;
      try {
        answer = await getAnswer();
      } catch (error) {
        if (!(error instanceof ContextOverflow)) throw error;
        this.reportUnusable(error.message, "");
        break;
      }
      const { text, truncated, refusal } = answer;
      if (refusal !== undefined) {
        this.reportUnusable("The model refused.", refusal);
        break;
      }
      const read = truncated ? { fault: CUT_OFF } : readStructured(text, schema);
      if ("value" in read) return read.value;
      this.reportUnusable(read.fault, text);
      this.retryMessages.push(
        { role: "assistant", content: toWellFormed(clip(text.trim(), WRONG_ANSWER_CHARACTERS)) || "(no answer)" },
        { role: "user", content: `That answer can't be used. ${read.fault}\nAnswer again, with one JSON value only.` },
      );
    }
    return undefined;
  }

  async askFallback(): Promise<Answer> {
    const { role, text, commit } = this.question;
    await this.models.admit(this.context);
    const history = this.retryMessages.map((message) =>
      message.role === "user" ? message.content : `You answered:\n${message.content}`,
    );
    const prompt = [this.system, this.withFormat(text), ...history].join("\n\n");
    const fallback = await this.forge.use("fallback-model");
    return { text: await fallback.ask({ role, prompt, commit }, this.context), truncated: false };
  }

  async askModel(): Promise<Answer> {
    const { role, schema, definition, temperature } = this.question;
    // Some servers silently drop the start of a long prompt, so never send one that is known not to fit.
    this.shortenToFit();
    const messages: ModelMessage[] = [{ role: "user", content: this.withFormat(this.task) }, ...this.retryMessages];
    const json = schema && definition.json_mode;
    try {
      return await this.models.reply({ role, system: this.system, messages, temperature, json }, this.context);
    } catch (error) {
      if (error instanceof ContextOverflow && this.halveTask()) return this.askModel();
      throw error;
    }
  }

  /** Asks in a conversation, in which the model can read and search the commit. A retry continues that conversation. */
  async askWithTools(site: Site): Promise<Answer> {
    const { role, definition, temperature } = this.question;
    this.shortenToFit();
    const followUp = this.conversationId && this.retryMessages.at(-1)?.content;
    const request = {
      id: this.conversationId,
      role,
      prompt: followUp ? `${followUp}` : this.withFormat(this.task),
      site,
      temperature,
      readOnly: true,
      choose: readingTools,
      maxTurns: followUp ? FOLLOW_UP_TURNS : (definition.max_turns ?? READING_TURNS),
    };
    const { id, ended, text } = await (await this.forge.use("conversations")).run(request, this.context);
    if (ended === "refused") return { text: "", truncated: false, refusal: text };
    if (ended === "context_full") {
      this.conversationId = undefined;
      return this.halveTask() ? this.askWithTools(site) : this.askModel();
    }
    this.conversationId = id;
    return { text, truncated: false };
  }

  private withFormat(task: string): string {
    return [task, this.format].filter(Boolean).join("\n\n");
  }

  /** Returns whether the task got shorter. */
  private halveTask(): boolean {
    this.maxTaskTokens = this.task.length / CHARACTERS_PER_TOKEN / 2;
    return this.shortenToFit();
  }

  /** Returns whether the task got shorter. */
  private shortenToFit(): boolean {
    const { role, definition, text } = this.question;
    const window = this.models.model(definition.model)?.contextWindow ?? Infinity;
    const available = window * PROMPT_SHARE - estimateTokens([this.system, this.format, this.retryMessages]);
    const shorter = shortenPrompt(text, Math.min(this.maxTaskTokens, available));
    if (shorter.length >= this.task.length) return false;
    this.task = shorter;
    this.context.emit({
      type: "prompt_shortened",
      role,
      before: estimateTokens(text),
      after: estimateTokens(shorter),
      notice: `The ${role}'s prompt is too long for its model, so it reads only a part. Give it a larger model.`,
    });
    return true;
  }

  private reportUnusable(fault: string, answer: string): void {
    const { role, confidential } = this.question;
    this.context.emit({ type: "model_answer_unusable", role, fault, answer: confidential ? "" : clip(answer, 1000) });
  }
}
