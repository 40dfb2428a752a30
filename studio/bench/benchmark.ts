import { extname, resolve } from "node:path";
import { EpicStopped, UsageError } from "forge-agent";
import picomatch from "picomatch";
import type { z } from "zod";
import type { Session } from "#internal";
import { messageOf } from "#kernel";
import { type Call, choiceOption, countOption, listOption, textOption } from "../cli/call.js";
import { CommandBudget } from "../eval/budget.js";
import { type TaskSetup, withTaskRepository } from "../eval/task-repository.js";
import { openResultsFile } from "./results-file.js";
import { MODES, type Mode } from "./solve.js";

/** A task's result, or why it has none. `usd` is null where the worker reports no cost, or a rate is unknown. */
export type Measured<Result> = { seconds: number; usd: number | null } & (
  | { result: Result; error?: undefined }
  | { result?: undefined; error: string }
);

const INTERRUPTED = "The run was interrupted.";

/** One run of a benchmark: the user's agent, given one task after another within one budget. */
export class Benchmark {
  /** Why the run stopped early. */
  stopped?: string;
  private readonly budget: CommandBudget;
  private readonly limit: number | undefined;

  private constructor(
    private readonly call: Call,
    private readonly user: Session,
    readonly mode: Mode,
    /** Identifies the mode, worker and model, so that one results file never mixes two agents. */
    readonly agent: string,
  ) {
    this.budget = new CommandBudget(call, user.forge);
    this.limit = countOption(call, "limit");
  }

  static async open(call: Call): Promise<Benchmark> {
    const mode = choiceOption(call, "mode", MODES) ?? "loop";
    const user = await call.open({ overrides: { isolation: textOption(call, "isolation") } });
    const { forge } = user;
    const model = (await forge.use("models")).model()?.id;
    if (forge.config.isolation === "none")
      call.log("Isolation is none, so the worker can read the answers. Don't publish this run's figures.");
    return new Benchmark(call, user, mode, ["forge", mode, forge.config.worker_runtime, model ?? []].flat().join("."));
  }

  /** Opens `--out`, unless it holds a row whose `agentField` names another agent. */
  async results<Shape extends z.ZodRawShape>(
    schema: z.ZodObject<Shape>,
    format: { name: string; agentField: keyof z.infer<typeof schema>; listSuffix?: string },
  ) {
    const { name, agentField, listSuffix } = format;
    const file = resolve(this.call.cwd, textOption(this.call, "out") ?? name);
    const opened = await openResultsFile(file, schema, extname(file) === listSuffix);
    const other = opened.rows.find((row) => row[agentField] !== this.agent)?.[agentField];
    if (other === undefined) return { file, ...opened };
    throw new UsageError(
      `${file} holds results of ${other}, and this is ${this.agent}. Choose another file with --out.`,
    );
  }

  /** The tasks to run now. It ends early where the run has stopped. */
  *nextTasks<Task>(open: Task[]): Generator<Task> {
    for (const task of open.slice(0, this.limit)) {
      this.stopped ??= this.call.signal.aborted ? INTERRUPTED : this.budget.stopReason();
      if (this.stopped) return;
      yield task;
    }
  }

  async measure<Result>(
    setup: TaskSetup,
    work: (session: Session, base: string) => Promise<Result>,
  ): Promise<Measured<Result>> {
    const { call, user, budget } = this;
    const started = performance.now();
    const keep = call.options.keep === true;
    const overrides = { ...budget.overrides, ...setup.overrides };
    let usd: number | null = null;
    const ended = await withTaskRepository(user, { ...setup, overrides, keep }, (session, base) =>
      work(session, base).finally(async () => {
        const spend = await budget.chargeSession(session);
        if (spend.calls && !spend.unpriced_calls && !spend.fallback_calls) usd = spend.usd + spend.estimated_usd;
        if (keep) call.log(`The repository is kept at ${session.project.root}`);
      }),
    ).then(
      (result) => ({ result }),
      (error: unknown) => {
        if (error instanceof UsageError) throw error;
        if (call.signal.aborted) this.stopped = INTERRUPTED;
        else if (error instanceof EpicStopped && error.options.endsRun)
          this.stopped = budget.stopReason() ?? error.message;
        return { error: this.stopped ?? messageOf(error) };
      },
    );
    return { ...ended, usd, seconds: Math.round((performance.now() - started) / 100) / 10 };
  }

  /** Prints the report, and returns the exit code. */
  finish(report: object, lines: (string | false)[], { left, errors }: { left: number; errors: number }): number {
    const { call, agent, stopped } = this;
    const text = [...lines, stopped, left > 0 && `${left} left. Run the same command to continue.`];
    call.print({ agent, ...report, left, stopped }, text.filter(Boolean).join("\n"));
    return stopped || errors > 0 ? 1 : 0;
  }
}

/** Applies `--only`. A pattern that matches nothing is a usage error. */
export function filterByOnly<Task>(call: Call, tasks: Task[], getId: (task: Task) => string): Task[] {
  const matchers = listOption(call, "only").map((glob) => {
    const matches = picomatch(glob || "/", { basename: !glob.includes("/") });
    if (tasks.some((task) => matches(getId(task)))) return matches;
    throw new UsageError(`--only ${glob} matches no task. Ids look like this: ${tasks.slice(0, 1).map(getId)}.`);
  });
  return tasks.filter((task) => matchers.length === 0 || matchers.some((matches) => matches(getId(task))));
}

export const totalUsd = (costs: (number | null)[]): number | null =>
  costs.length === 0 || costs.includes(null) ? null : costs.reduce<number>((sum, usd) => sum + (usd ?? 0), 0);
