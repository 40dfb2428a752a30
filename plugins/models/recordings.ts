import { randomUUID } from "node:crypto";
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Forge, Usage } from "forge-agent";
import { z } from "zod";
import { decisionOf } from "./decision.js";
import { keyVariables } from "./endpoints.js";
import { redactor } from "./redact.js";
import { systemPrompt } from "./roles.js";
import type { ModelContext, Reply, Turn } from "./services.js";
import { PROVIDERS } from "./settings.js";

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
  private readonly name = `${new Date().toISOString().slice(0, 10)}-${randomUUID().slice(0, 8)}.jsonl`;
  private readonly redact: (text: string) => string;

  constructor(private readonly forge: Forge) {
    this.folder = join(forge.stateFolder, "recordings");
    this.redact = redactor(forge.env, keyVariables(forge.setting(PROVIDERS)));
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
      },
      reply: { text, calls },
      decision: decisionOf({ text, calls }, Boolean(turn.tools?.length)),
    };
    this.keep([exchange]);
  }

  keep(exchanges: readonly Exchange[]): void {
    if (exchanges.length === 0) return;
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    writeFileSync(join(this.folder, ".gitignore"), "*\n");
    const lines = exchanges.map((exchange) => `${withTexts(exchange, this.redact)}\n`);
    appendFileSync(join(this.folder, this.name), lines.join(""));
  }

  /** The latest that are `wanted`, oldest first. A line that a crash cut short is passed over. */
  read(limit = Infinity, wanted: (exchange: Exchange) => boolean = () => true): Exchange[] {
    const names = existsSync(this.folder) ? readdirSync(this.folder).filter((name) => name.endsWith(".jsonl")) : [];
    let kept: Exchange[] = [];
    for (const name of names) {
      const more = readFileSync(join(this.folder, name), "utf8").split("\n").flatMap(readLine).filter(wanted);
      kept = [...kept, ...more].sort((a, b) => a.time.localeCompare(b.time)).slice(-limit);
    }
    return kept;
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
    const reply = await models.reply({ ...turn, system, alias: turn.alias ?? role.model }, context);
    return { decision: decisionOf(reply, Boolean(turn.tools?.length)), usage: reply.usage };
  }
}

const withTexts = (data: unknown, change: (text: string) => string): string =>
  JSON.stringify(data, (_, value) => (typeof value === "string" ? change(value) : value));

function readLine(line: string): Exchange[] {
  try {
    return [Exchange.parse(JSON.parse(line))];
  } catch {
    return [];
  }
}
