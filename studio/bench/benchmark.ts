import { EpicStopped, layered, messageOf, type Session, UsageError } from "forge-agent";
import picomatch from "picomatch";
import { type Call, choiceOption, countOption, listOption, textOption } from "../cli/call.js";
import { asLine } from "../cli/terminal.js";
import { type ArenaPlan, inArena } from "./arena.js";
import { MODES, type Mode } from "./solve.js";

/** A task's result, or why it has none. `usd` is null where the worker reports no cost, or a rate is unknown. */
export type Measured<Result> = { seconds: number; usd: number | null } & (
  | { result: Result; fault?: undefined }
  | { result?: undefined; fault: string }
);

/** One run of a benchmark: the user's agent, given one task after another within one budget. */
export class Benchmark {
  /** Why no more tasks are taken up. */
  stopped?: string;
  private spent = 0;

  private constructor(
    private readonly call: Call,
    private readonly user: Session,
    readonly mode: Mode,
    /** Names what is measured, so that one file never mixes two agents. */
    readonly agent: string,
  ) {}

  static async open(call: Call): Promise<Benchmark> {
    const mode = choiceOption(call, "mode", MODES) ?? "loop";
    const user = await call.open({ overrides: { isolation: textOption(call, "isolation") } });
    const { forge } = user;
    // The tasks' repositories have no .env, and a key is not to be copied to disk.
    Object.assign(process.env, forge.env);
    const model = forge.has("models") ? (await forge.use("models")).model()?.id : undefined;
    if (forge.config.isolation === "none")
      process.stderr.write(
        "Isolation is none, so the worker can read the answers. Don't publish this run's figures.\n",
      );
    return new Benchmark(call, user, mode, ["forge", mode, forge.config.worker_runtime, model ?? []].flat().join("."));
  }

  /** Refuses to add to the results of another agent. */
  claim(file: string, agents: string[]): void {
    const other = agents.find((agent) => agent !== this.agent);
    if (other)
      throw new UsageError(
        `${file} holds results of ${other}, and this is ${this.agent}. Name another file with --out.`,
      );
  }

  /** The tasks to run now. It ends early where the run has stopped. */
  *due<Task>(open: Task[]): Generator<Task> {
    for (const task of open.slice(0, countOption(this.call, "limit"))) {
      if (this.moneyLeft() <= 0) this.stopped ??= "The run has spent budget.max_usd.";
      if (this.call.signal.aborted) this.stopped ??= "The run was interrupted.";
      if (this.stopped) return;
      yield task;
    }
  }

  async measure<Result>(
    plan: ArenaPlan,
    work: (session: Session, base: string) => Promise<Result>,
  ): Promise<Measured<Result>> {
    const { call, user } = this;
    const started = performance.now();
    const left = this.moneyLeft();
    const budget = Number.isFinite(left) ? { max_usd: left } : {};
    const overrides = layered({ isolation: user.forge.config.isolation, budget }, plan.overrides) as object;
    const keep = (folder: string) => void process.stderr.write(`The repository is kept at ${asLine(folder)}\n`);
    let usd: number | null = null;
    const ended = await inArena(user, { ...plan, overrides, ...(call.options.keep && { keep }) }, (session, base) =>
      work(session, base).finally(async () => {
        const spend = session.forge.has("costs") ? (await session.forge.use("costs")).total() : undefined;
        this.spent += spend?.usd ?? 0;
        if (spend?.calls && !spend.unpriced_calls) usd = spend.usd + spend.estimated_usd;
      }),
    ).then(
      (result) => ({ result }),
      (error: unknown) => {
        if (error instanceof UsageError) throw error;
        if (call.signal.aborted) this.stopped = "The run was interrupted.";
        else if (error instanceof EpicStopped && error.options.endsRun) this.stopped = error.message;
        return { fault: this.stopped ?? messageOf(error) };
      },
    );
    return { ...ended, usd, seconds: Math.round((performance.now() - started) / 100) / 10 };
  }

  private moneyLeft(): number {
    const { budget } = this.user.forge.config as { budget?: { max_usd?: number } };
    return (budget?.max_usd ?? Number.POSITIVE_INFINITY) - this.spent;
  }
}

/** The tasks that `--only` lets through. A pattern that matches nothing is a mistake. */
export function chosen<Task>(call: Call, tasks: Task[], idOf: (task: Task) => string): Task[] {
  const matchers = listOption(call, "only").map((glob) => {
    const matches = picomatch(glob || "/", { basename: !glob.includes("/") });
    if (tasks.some((task) => matches(idOf(task)))) return matches;
    throw new UsageError(`--only ${glob} matches no task. Ids look like this: ${tasks.slice(0, 1).map(idOf)}.`);
  });
  return tasks.filter((task) => matchers.length === 0 || matchers.some((matches) => matches(idOf(task))));
}

export const totalUsd = (costs: (number | null)[]): number | null =>
  costs.length === 0 || costs.includes(null) ? null : costs.reduce<number>((sum, usd) => sum + (usd ?? 0), 0);

export const costText = (usd: number | null): string => (usd === null ? "unknown" : `$${usd.toFixed(2)}`);
