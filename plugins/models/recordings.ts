import { join } from "node:path";
import type { Forge, Usage } from "forge-agent";
import { parseJson } from "forge-agent/kit";
import { z } from "zod";
import { decisionOf } from "./decision.js";
import { ContextOverflow } from "./failures.js";
import { RecordingFiles } from "./recording-files.js";
import { withoutLikelySecrets, withTexts } from "./redact.js";
import { systemPrompt } from "./roles.js";
import type { ModelContext, Reply, Turn } from "./services.js";
import { RECORDINGS_MB } from "./settings.js";

const Variant = z.object({ builds: z.boolean(), small: z.boolean() });
const VARIANTS = [false, true].flatMap((small) => [false, true].map((builds) => ({ builds, small })));

const Exchange = z.object({
  time: z.string(),
  epic: z.string().optional(),
  model: z.string(),
  /** Which form of the role's prompt was sent. Absent where the caller wrote its own. */
  variant: Variant.optional(),
  ending: z.string().optional(),
  /** Without the settings that were the role's, so that a replay takes them from the role as it then is. */
  turn: z.looseObject({ role: z.string(), system: z.string(), messages: z.array(z.unknown()) }),
  reply: z.object({ text: z.string(), calls: z.array(z.looseObject({ name: z.string() })) }),
  decision: z.string().optional(),
});
export type Exchange = z.infer<typeof Exchange>;

/** Model traffic, one exchange a line. Headers never reach it, and all its text is redacted. */
export class Recordings {
  readonly folder: string;
  private readonly files: RecordingFiles;

  constructor(private readonly forge: Forge) {
    this.folder = join(forge.stateFolder, "recordings");
    this.files = new RecordingFiles(this.folder, forge.setting(RECORDINGS_MB) * 1e6);
  }

  async add(turn: Turn, model: string, { text, calls }: Reply, epic?: string): Promise<void> {
    const roles = await this.forge.use("roles");
    const variant = VARIANTS.find((form) => turn.system === systemPrompt(turn.role, roles.get(turn.role, form).prompt));
    const role = roles.get(turn.role, variant);
    const own = <Value>(given: Value, ofRole: Value) => (given === ofRole ? undefined : given);
    const exchange: Exchange = {
      time: new Date().toISOString(),
      epic,
      model,
      variant,
      ending: role.ending?.trim(),
      turn: {
        ...turn,
        alias: own(turn.alias, role.model),
        temperature: own(turn.temperature, role.temperature),
        maxTokens: own(turn.maxTokens, role.max_tokens),
        reasoningEffort: own(turn.reasoningEffort, role.reasoning_effort),
      },
      reply: { text, calls },
      decision: decisionOf({ text, calls }, Boolean(turn.tools?.length)),
    };
    this.keep([exchange]);
  }

  /** Adds to the recent traffic, of which the oldest goes once `recordings.max_mb` is full. */
  keep(exchanges: readonly Exchange[]): void {
    for (const exchange of exchanges) this.files.append(this.lineOf(exchange));
  }

  /** Keeps the traffic behind a part of a baseline, until that part is recorded again. */
  pin(name: string, exchanges: readonly Exchange[]): void {
    if (exchanges.length > 0) this.files.pin(name, exchanges.map(this.lineOf));
  }

  /** The latest that are `wanted`, oldest first. A line that a crash cut short is passed over. */
  read(limit = Infinity, wanted: (exchange: Exchange, isPinned: boolean) => boolean = () => true): Exchange[] {
    let kept: Exchange[] = [];
    for (const { line, isPinned } of this.files.lines()) {
      const { data } = Exchange.safeParse(parseJson(line));
      if (data && wanted(data, isPinned)) kept.push(data);
      if (kept.length > 2 * limit) kept = latest(kept, limit);
    }
    return latest(kept, limit);
  }

  /** What a replay sends: the latest decisions, of which the baselines' make half, so that slow drift shows too. */
  decisions(limit: number): Exchange[] {
    const [pinned = [], recent = []] = [true, false].map((kind) =>
      this.read(limit, ({ decision }, isPinned) => decision !== undefined && isPinned === kind),
    );
    const ofBaselines = latest(pinned, Math.max(Math.floor(limit / 2), limit - recent.length));
    return latest([...ofBaselines, ...latest(recent, limit - ofBaselines.length)], limit);
  }

  /** Sends a recorded request again, under this project's prompts and models. No tool is run. */
  async replay(
    { turn: recorded, variant, ending }: Exchange,
    context: ModelContext,
  ): Promise<{ decision?: string; usage: Usage }> {
    const [roles, models] = await Promise.all([this.forge.use("roles"), this.forge.use("models")]);
    const role = roles.get(recorded.role, variant);
    const reworded = (text: string) => (ending ? text.replace(ending, () => role.ending?.trim() ?? "") : text);
    const turn: Turn = JSON.parse(withTexts(recorded, reworded));
    const system = variant ? systemPrompt(turn.role, role.prompt) : turn.system;
    try {
      const reply = await models.reply({ ...turn, system, alias: turn.alias ?? role.model }, context);
      return { decision: decisionOf(reply, Boolean(turn.tools?.length)), usage: reply.usage };
    } catch (error) {
      if (!(error instanceof ContextOverflow)) throw error;
      return { decision: "finds the prompt too long", usage: { input_tokens: 0, output_tokens: 0, usd: 0 } };
    }
  }

  private lineOf = (exchange: Exchange): string => withoutLikelySecrets(this.forge.redact(exchange));
}

const latest = (exchanges: Exchange[], count: number): Exchange[] =>
  exchanges.toSorted((a, b) => a.time.localeCompare(b.time)).slice(Math.max(0, exchanges.length - count));
