import { type Forge, setting, UsageError } from "forge-agent";
import { z } from "zod";
import { type Call, textOption } from "../cli/call.js";

export function numberOption(call: Call, name: string, flag: string, most = Number.MAX_VALUE): number | undefined {
  const text = textOption(call, name);
  if (text === undefined) return undefined;
  if (/^\d*\.?\d+$/.test(text) && Number(text) > 0 && Number(text) <= most) return Number(text);
  const bound = most < Number.MAX_VALUE ? ` and at most ${most}` : "";
  throw new UsageError(`${flag} takes a number above 0${bound}, not "${text}".`);
}

/** The dollars of one command, across all the repositories that it works in. */
export class Allowance {
  private spent = 0;
  private unpriced = false;
  private readonly given: number | undefined;
  private readonly limit: number;

  constructor(call: Call, forge: Forge) {
    this.given = numberOption(call, "maxUsd", "--max-usd");
    this.limit = this.given ?? forge.setting(setting("budget.max_usd", z.number()));
  }

  get left(): number {
    return Math.max(0, this.limit - this.spent);
  }

  /** Null where a model has no rate. */
  get usd(): number | null {
    return this.unpriced ? null : this.spent;
  }

  get text(): string {
    return this.unpriced ? "The cost is unknown: a model has no rate." : `It cost $${this.spent.toFixed(2)}.`;
  }

  charge(usd: number | null | undefined): void {
    this.spent += usd ?? 0;
    this.unpriced ||= typeof usd !== "number";
  }

  /** Why nothing more may be started, if so. */
  refusal(): string | undefined {
    if (this.unpriced && this.given !== undefined)
      return "A model has no rate, so --max-usd can't hold. Add it to `rates` in studio/models.yaml.";
    return this.spent > 0 && this.left === 0 ? `The $${this.limit} allowed is spent. Raise --max-usd.` : undefined;
  }
}
