import type { Plan, TapContext } from "forge-agent";

/** A reviewing role's answer about a change. */
export interface Opinion {
  approve: boolean;
  findings: {
    message: string;
    /** Whether the change must be fixed before it lands. */
    blocking: boolean;
    file?: string | null;
    line?: number | null;
    /** The id of the subtask that should fix it. */
    subtask?: string | null;
  }[];
}

/** The `validated-plans` service. */
export interface PlanValidationCache {
  /** Resolves to the faults that `validate` finds. It is not called if a plan of the same structure has passed before. */
  once<Fault>(
    plan: Pick<Plan, "base" | "subtasks" | "budget">,
    context: TapContext,
    validate: () => Fault[] | Promise<Fault[]>,
  ): Promise<Fault[]>;
}
