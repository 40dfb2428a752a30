import { type Forge, type Session, setting, UsageError } from "forge-agent";
import { z } from "zod";
import { type Call, textOption } from "../cli/call.js";

export function numberOption(call: Call, name: string, flag: string, most = Number.MAX_VALUE): number | undefined {
  const text = textOption(call, name);
  if (text === undefined) return undefined;
  if (/^\d*\.?\d+$/.test(text) && Number(text) > 0 && Number(text) <= most) return Number(text);
  const bound = most < Number.MAX_VALUE ? ` and at most ${most}` : "";
  throw new UsageError(`${flag} takes a number above 0${bound}, not "${text}".`);
}

export const costText = (usd: number | null): string => (usd === null ? "unknown" : `$${usd.toFixed(2)}`);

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

  private get left(): number {
    return Math.max(0, this.limit - this.spent);
  }

  /** Null where a model has no rate. */
  get usd(): number | null {
    return this.unpriced ? null : this.spent;
  }

  /** The config that holds an arena to what is left. */
  get overrides(): object {
    return { budget: { max_usd: this.left } };
  }

  /** Charges all that was spent in an arena, and gives it. */
  async settle({ forge }: Session) {
    const spend = (await forge.use("costs")).total();
    this.charge(spend.usd);
    if (spend.unpriced_calls > 0) this.charge(null);
    return spend;
  }

  charge(usd: number | null | undefined): void {
    this.spent += usd ?? 0;
    this.unpriced ||= typeof usd !== "number";
  }

  /** Why nothing more may be started, if so. */
  refusal(): string | undefined {
    if (this.unpriced && this.given !== undefined)
      return "A model has no rate, so --max-usd can't hold. Add it to `rates` in studio/models.yaml.";
    if (this.spent === 0 || this.left > 0) return undefined;
    return `The $${this.limit} allowed is spent. Raise ${this.given ? "--max-usd" : "budget.max_usd"}.`;
  }
}
