import { EpicStopped, type Forge } from "forge-agent";
import type { Costs } from "./costs.js";
import { dollars } from "./costs-command.js";
import { EPIC_BUDGET, RUN_BUDGET } from "./settings.js";

/** Stops the next call once the money is gone. The calls under way at that moment still end, and are paid for. */
export class Budget {
  private spentBefore: number | undefined;

  constructor(
    private readonly forge: Pick<Forge, "setting">,
    private readonly costs: Costs,
  ) {}

  startRun(): void {
    this.spentBefore = this.costs.total().usd;
  }

  check(epic?: string): void {
    const { usd } = this.costs.total();
    this.spentBefore ??= usd;
    const limits = [
      { of: "run", key: RUN_BUDGET, spent: usd - this.spentBefore },
      ...(epic ? [{ of: "epic", key: EPIC_BUDGET, spent: this.costs.charged(epic) }] : []),
    ];
    for (const { of, key, spent } of limits) {
      const limit = this.forge.setting<number | undefined>(key);
      if (limit === undefined || spent < limit) continue;
      const message = `The ${of} has spent ${dollars(spent)}, and ${key.key} is ${dollars(limit)}.`;
      const advice = `See \`forge costs\`. To go on, raise ${key.key}, and \`forge backlog unshelve ${epic ?? "EPIC"}\`.`;
      throw new EpicStopped(
        { kind: "shelved", cause: `budget.${of}_spent`, message, advice },
        { endsRun: of === "run" },
      );
    }
  }
}
