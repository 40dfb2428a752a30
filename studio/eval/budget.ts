import { type Forge, setting, type Usage, UsageError } from "forge-agent";
import { z } from "zod";
import type { Session } from "#internal";
import { type Call, textOption } from "../cli/call.js";
import { dollars, formatCost } from "../format-cost.js";

export function numberOption(call: Call, name: string, flag: string, max = Number.MAX_VALUE): number | undefined {
  const text = textOption(call, name);
  if (text === undefined) return undefined;
  if (/^\d*\.?\d+$/.test(text) && Number(text) > 0 && Number(text) <= max) return Number(text);
  const bound = max < Number.MAX_VALUE ? ` and at most ${max}` : "";
  throw new UsageError(`${flag} takes a number above 0${bound}, not "${text}".`);
}

export const formatPrice = (usd: number | null): string => (usd === null ? "unknown" : dollars(usd));

/** Tracks one command's spending across all of its task repositories. */
export class CommandBudget {
  private spent = 0;
  private unpriced = false;
  private estimated = false;
  private readonly given: number | undefined;
  private readonly limit: number;

  constructor(call: Call, forge: Forge) {
    this.given = numberOption(call, "maxUsd", "--max-usd");
    this.limit = this.given ?? forge.setting(setting("budget.max_usd", z.number()));
  }

  private get remaining(): number {
    return Math.max(0, this.limit - this.spent);
  }

  /** Null where a model has no known price, since an estimate is no measurement. */
  get usd(): number | null {
    return this.unpriced || this.estimated ? null : this.spent;
  }

  get text(): string {
    return formatCost({ usd: this.spent, estimated: this.estimated, incomplete: this.unpriced });
  }

  /** Config overrides that limit a task to the remaining budget. */
  get overrides(): object {
    return { budget: { max_usd: this.remaining } };
  }

  /** Adds a task's spending to the total, and returns it. */
  async chargeSession({ forge }: Session) {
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

  /** Returns a message if the budget is spent. */
  stopReason(): string | undefined {
    if (this.spent === 0 || this.remaining > 0) return undefined;
    return `The budget of $${this.limit} is spent. Raise ${this.given ? "--max-usd" : "budget.max_usd"}.`;
  }
}
