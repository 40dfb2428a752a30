import { join } from "node:path";
import type { Forge, Usage } from "forge-agent";
import {
  ContextOverflow,
  type ModelContext,
  type ModelReply,
  type ModelRequest,
  type Recordings,
} from "forge-agent/api";
import { z } from "zod";
import { parseJson } from "#kernel";
import { type RecordedCall, systemPrompt } from "#shared";
import { describeDecision } from "./decision.js";
import { RecordingFiles } from "./recording-files.js";
import { stringifyMappingText, withoutLikelySecrets } from "./redact.js";
import { RECORDINGS_MB } from "./settings.js";

const Variant = z.object({ builds: z.boolean(), small: z.boolean() });
const VARIANTS = [false, true].flatMap((small) => [false, true].map((builds) => ({ builds, small })));

const StoredCall = z.object({
  time: z.string(),
  epic: z.string().optional(),
  model: z.string(),
  variant: Variant.optional(),
  ending: z.string().optional(),
  turn: z.looseObject({ role: z.string(), system: z.string(), messages: z.array(z.unknown()) }),
  reply: z.object({ text: z.string(), calls: z.array(z.looseObject({ name: z.string() })) }),
  decision: z.string().optional(),
});

/** Model traffic, one exchange a line. Headers never reach it, and all its text is redacted. */
export class FileRecordings implements Recordings {
  readonly folder: string;
  private readonly files: RecordingFiles;

  constructor(private readonly forge: Forge) {
    this.folder = join(forge.stateFolder, "recordings");
    this.files = new RecordingFiles(this.folder, forge.setting(RECORDINGS_MB) * 1e6);
  }

  async add(turn: ModelRequest, model: string, { text, calls }: ModelReply, epic?: string): Promise<void> {
    const roles = await this.forge.use("roles");
    const variant = VARIANTS.find((form) => turn.system === systemPrompt(turn.role, roles.get(turn.role, form).prompt));
    const role = roles.get(turn.role, variant);
    const unlessFromRole = <Value>(given: Value, roleValue: Value) => (given === roleValue ? undefined : given);
    const call: RecordedCall = {
      time: new Date().toISOString(),
      epic,
      model,
      variant,
      ending: role.ending?.trim(),
      turn: {
        ...turn,
        alias: unlessFromRole(turn.alias, role.model),
        temperature: unlessFromRole(turn.temperature, role.temperature),
        maxTokens: unlessFromRole(turn.maxTokens, role.max_tokens),
        reasoningEffort: unlessFromRole(turn.reasoningEffort, role.reasoning_effort),
      },
      reply: { text, calls },
      decision: describeDecision({ text, calls }, Boolean(turn.tools?.length)),
    };
    this.keep([call]);
  }

  keep(calls: readonly RecordedCall[]): void {
    for (const call of calls) this.files.append(this.lineOf(call));
  }

  pin(name: string, calls: readonly RecordedCall[]): void {
    if (calls.length > 0) this.files.pin(name, calls.map(this.lineOf));
  }

  /** The latest calls that pass `filter`, oldest first. A line that a crash cut short is skipped. */
  read(limit = Infinity, filter: (call: RecordedCall, isPinned: boolean) => boolean = () => true): RecordedCall[] {
    let kept: RecordedCall[] = [];
    for (const { line, isPinned } of this.files.lines()) {
      const { data } = StoredCall.safeParse(parseJson(line));
      if (data && filter(data, isPinned)) kept.push(data);
      if (kept.length > 2 * limit) kept = latest(kept, limit);
    }
    return latest(kept, limit);
  }

  decisions(limit: number): RecordedCall[] {
    const [pinned = [], recent = []] = [true, false].map((kind) =>
      this.read(limit, ({ decision }, isPinned) => decision !== undefined && isPinned === kind),
    );
    const latestPinned = latest(pinned, Math.max(Math.floor(limit / 2), limit - recent.length));
    return latest([...latestPinned, ...latest(recent, limit - latestPinned.length)], limit);
  }

  async replay(
    { turn: recorded, variant, ending }: RecordedCall,
    context: ModelContext,
  ): Promise<{ decision?: string; usage: Usage }> {
    const [roles, models] = await Promise.all([this.forge.use("roles"), this.forge.use("models")]);
    const role = roles.get(recorded.role, variant);
    const withCurrentEnding = (text: string) => (ending ? text.replace(ending, () => role.ending?.trim() ?? "") : text);
    const turn: ModelRequest = JSON.parse(stringifyMappingText(recorded, withCurrentEnding));
    const system = variant ? systemPrompt(turn.role, role.prompt) : turn.system;
    try {
      const reply = await models.reply({ ...turn, system, alias: turn.alias ?? role.model }, context);
      return { decision: describeDecision(reply, Boolean(turn.tools?.length)), usage: reply.usage };
    } catch (error) {
      if (!(error instanceof ContextOverflow)) throw error;
      return { decision: "finds the prompt too long", usage: { input_tokens: 0, output_tokens: 0, usd: 0 } };
    }
  }

  private lineOf = (call: RecordedCall): string => withoutLikelySecrets(this.forge.redact(call));
}

const latest = (calls: RecordedCall[], count: number): RecordedCall[] =>
  calls.toSorted((a, b) => a.time.localeCompare(b.time)).slice(Math.max(0, calls.length - count));
