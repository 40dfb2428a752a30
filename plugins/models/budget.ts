import { EpicStopped, type Forge } from "forge-agent";
import type { Costs } from "forge-agent/api";
import type { Spend } from "#shared";
import { MODELS_FILE } from "./catalog.js";
import { formatDollars } from "./costs-command.js";
import { EPIC_BUDGET, RUN_BUDGET } from "./settings.js";

/** Stops the next call once the money is gone. The calls under way at that moment still end, and are paid for. */
export class Budget {
  /** What earlier runs spent. */
  private before: Spend | undefined;

  constructor(
    private readonly forge: Pick<Forge, "setting">,
    private readonly costs: Costs,
  ) {}

  startRun(): void {
    this.before = this.costs.total();
  }

  /** The dollars that can still be spent, if any limit is set. */
  left(epic?: string): number | undefined {
    const left = this.limits(epic).map(
      ({ key, spent }) => (this.forge.setting<number | undefined>(key) ?? Infinity) - spent,
    );
    return left.some(Number.isFinite) ? Math.min(...left) : undefined;
  }

  private limits(epic?: string) {
    const total = this.costs.total();
    this.before ??= total;
    return [
      {
        of: "run",
        key: RUN_BUDGET,
        spent: total.usd - this.before.usd,
        guesses: total.fallback_calls - this.before.fallback_calls,
      },
      ...(epic
        ? [
            {
              of: "epic",
              key: EPIC_BUDGET,
              spent: this.costs.charged(epic),
              guesses: this.costs.total(epic).fallback_calls,
            },
          ]
        : []),
    ];
  }

  check(epic?: string): void {
    for (const { of, key, spent, guesses } of this.limits(epic)) {
      const limit = this.forge.setting<number | undefined>(key);
      if (limit === undefined || spent < limit) continue;
      const isEstimate = guesses > 0;
      const amount = isEstimate ? `about ${formatDollars(spent)} (estimated)` : formatDollars(spent);
      const message = `The ${of} has spent ${amount}, and ${key.key} is ${formatDollars(limit)}.`;
      const orRates = isEstimate ? ` or give the model's real price under \`rates\` in ${MODELS_FILE}` : "";
      const advice = `See \`forge costs\`. To continue, raise ${key.key}${orRates}, and \`forge backlog unshelve ${epic ?? "EPIC"}\`.`;
      throw new EpicStopped(
        { kind: "shelved", cause: `budget.${of}_spent`, message, advice },
        { endsRun: of === "run" },
      );
    }
  }
}
