import { type Forge, type Session, setting, type Usage, UsageError } from "forge-agent";
import { z } from "zod";
import { type Call, textOption } from "../cli/call.js";
import { costText, dollars } from "../cost-text.js";

export function numberOption(call: Call, name: string, flag: string, most = Number.MAX_VALUE): number | undefined {
  const text = textOption(call, name);
  if (text === undefined) return undefined;
  if (/^\d*\.?\d+$/.test(text) && Number(text) > 0 && Number(text) <= most) return Number(text);
  const bound = most < Number.MAX_VALUE ? ` and at most ${most}` : "";
  throw new UsageError(`${flag} takes a number above 0${bound}, not "${text}".`);
}

export const priceText = (usd: number | null): string => (usd === null ? "unknown" : dollars(usd));

/** The dollars of one command, across all the repositories that it works in. */
export class Allowance {
  private spent = 0;
  private unpriced = false;
  private estimated = false;
  private readonly given: number | undefined;
  private readonly limit: number;

  constructor(call: Call, forge: Forge) {
    this.given = numberOption(call, "maxUsd", "--max-usd");
    this.limit = this.given ?? forge.setting(setting("budget.max_usd", z.number()));
  }

  private get left(): number {
    return Math.max(0, this.limit - this.spent);
  }

  /** Null where a model has no known price, since an estimate is no measurement. */
  get usd(): number | null {
    return this.unpriced || this.estimated ? null : this.spent;
  }

  get text(): string {
    return costText({ usd: this.spent, estimated: this.estimated, incomplete: this.unpriced });
  }

  /** The config that holds an arena to what is left. */
  get overrides(): object {
    return { budget: { max_usd: this.left } };
  }

  /** Charges all that was spent in an arena, and gives it. */
  async settle({ forge }: Session) {
    const spend = (await forge.use("costs")).total();
    this.charge({ usd: spend.usd, estimated: spend.fallback_calls > 0 });
    this.unpriced ||= spend.unpriced_calls > 0;
    return spend;
  }

  charge({ usd, estimated = false }: Pick<Usage, "usd" | "estimated">): void {
    this.estimated ||= estimated;
    this.spent += usd ?? 0;
    this.unpriced ||= typeof usd !== "number";
  }

  /** Why nothing more may be started, if so. */
  refusal(): string | undefined {
    if (this.spent === 0 || this.left > 0) return undefined;
    return `The $${this.limit} allowed is spent. Raise ${this.given ? "--max-usd" : "budget.max_usd"}.`;
  }
}
