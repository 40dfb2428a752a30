import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { AsyncParallelHook, AsyncSeriesHook, AsyncSeriesWaterfallHook, type FullTap } from "tapable";
import { z } from "zod";
import { type AnswerOf, HOOKS, type HookName, type Hooks, type InputOf, type TapContext } from "../contracts/hooks.js";
import { isRecord } from "../data.js";
import { EpicStopped, messageOf, PluginFailed, Unavailable } from "../errors.js";
import { withDeadline } from "../process/deadline.js";
import type { KernelEvent, PluginEvent, Scope } from "../schema/events.js";

export interface Call {
  signal: AbortSignal;
  scope?: Scope;
  /** The deadline of each tap, where it isn't `timeouts.plugin`. */
  seconds?: number;
  /** Takes the taps' events in place of the journal. */
  emit?(event: PluginEvent): void;
}

type Collecting = Call & { answers: TapAnswer<HookName>[]; failures: unknown[]; onAnswer?(answered: never): void };
type AnyHook = AsyncSeriesWaterfallHook<[unknown, Collecting]>;
type TapFunction = (input: unknown, context: TapContext) => unknown;

interface DispatcherHost {
  seconds(): number;
  record(event: KernelEvent & Scope): void;
  emit(event: PluginEvent): void;
}

/** How long a tap has to end its processes once its signal has aborted. After that, the kernel stops waiting for it. */
const GRACE_MS = 3000;

/** Holds the hooks. It wraps every tap with a deadline, a check of its answer and the name of its plugin. */
export class Dispatcher {
  private readonly hooks = new Map<HookName, AnyHook>();

  constructor(private readonly host: DispatcherHost) {
    for (const name of Object.keys(HOOKS) as HookName[]) {
      const hook = new (HOOKS[name].kind as typeof AsyncSeriesWaterfallHook)<[unknown, Collecting]>(["input", "call"]);
      hook.intercept({ register: (tap) => ({ ...tap, type: "promise", fn: this.guard(name, tap) }) });
      this.hooks.set(name, hook);
    }
  }

  hooksFor(plugin: string): Hooks {
    const attributed = [...this.hooks].map(([name, hook]) => [
      name,
      hook.withOptions({ plugin } as { stage?: number }),
    ]);
    return Object.fromEntries(attributed);
  }

  taps(name: HookName): { name: string; plugin: string }[] {
    return (this.hooks.get(name)?.taps ?? []).map((tap) => ({ name: tap.name, plugin: pluginOf(tap) }));
  }

  /** Passes the input through every tap. */
  async waterfall<Name extends "plan" | "select" | "next" | "prompt">(
    name: Name,
    input: InputOf<Name>,
    call: Call,
  ): Promise<InputOf<Name>> {
    return (await this.dispatch(name, input, call)).result as InputOf<Name>;
  }

  /** Calls the taps until one answers. Returns that answer and its plugin. */
  async first<Name extends "build" | "merge" | "approve" | "waive">(
    name: Name,
    input: InputOf<Name>,
    call: Call,
  ): Promise<TapAnswer<Name> | undefined> {
    return (await this.dispatch(name, input, call)).answers[0];
  }

  /** Calls every tap, even if some fail. The answers come in the order of the taps. */
  async all<Name extends "examine" | "conclude" | "review" | "learn">(
    name: Name,
    input: InputOf<Name>,
    call: Call,
    onAnswer?: (answered: TapAnswer<Name>) => void,
  ): Promise<{ answers: TapAnswer<Name>[]; failures: unknown[] }> {
    const { answers, failures } = await this.dispatch(name, input, { ...call, onAnswer });
    const order = this.taps(name).map(({ plugin }) => plugin);
    return { answers: answers.toSorted((a, b) => order.indexOf(a.plugin) - order.indexOf(b.plugin)), failures };
  }

  private async dispatch<Name extends HookName>(
    name: Name,
    input: InputOf<Name>,
    call: Call & Pick<Collecting, "onAnswer">,
  ) {
    const collecting: Collecting = { ...call, answers: [], failures: [] };
    const result = await this.hooks.get(name)?.promise(input, collecting);
    call.signal.throwIfAborted();
    return { result, answers: collecting.answers as TapAnswer<Name>[], failures: collecting.failures };
  }

  /** Wraps a tap with its deadline and its events, and collects its answer or its failure. */
  private guard(name: HookName, tap: FullTap): (input: unknown, call: Collecting) => Promise<unknown> {
    const { kind, stage } = HOOKS[name];
    const plugin = pluginOf(tap);
    const collectsFailures = kind === AsyncParallelHook || kind === AsyncSeriesHook;
    return async (input, call) => {
      const node = { ...call.scope, node: name, plugin };
      const started = Date.now();
      let error: string | undefined;
      if (stage) this.host.record({ type: "node_enter", ...node });
      try {
        const seconds = call.seconds ?? this.host.seconds();
        const answer = await withDeadline(seconds, call.signal, (signal) =>
          this.callTap(name, tap, input, call, signal),
        );
        if (answer !== undefined) {
          call.answers.push({ plugin, answer });
          call.onAnswer?.({ plugin, answer } as never);
        }
        // A tap can change only the fields that its hook's answer has.
        return isWaterfall(name) && isRecord(input) ? { ...input, ...(answer as object) } : answer;
      } catch (thrown) {
        error = messageOf(thrown);
        if (!collectsFailures) throw thrown;
        call.failures.push(thrown);
        return undefined;
      } finally {
        if (stage) this.host.record({ type: "node_exit", ...node, ms: Date.now() - started, error });
      }
    };
  }

  /** Calls a tap with its own copy of the input, and returns its validated answer. `signal` is the tap's deadline. */
  private async callTap(
    name: HookName,
    tap: FullTap,
    input: unknown,
    call: Call,
    signal: AbortSignal,
  ): Promise<unknown> {
    const plugin = pluginOf(tap);
    const run = (tap.type === "async" ? promisify(tap.fn) : tap.fn) as TapFunction;
    const emit = (event: PluginEvent) => (call.emit ?? this.host.emit)({ ...call.scope, ...event });
    const copy = clonePlainData(input);
    let returned: unknown;
    try {
      returned = await withGracePeriod(signal, async () => run(copy, { signal, emit, epic: call.scope?.epic }));
    } catch (error) {
      call.signal.throwIfAborted();
      if (signal.aborted) throw new PluginFailed(plugin, name, "timeout", messageOf(signal.reason));
      if (error instanceof EpicStopped || error instanceof Unavailable) throw error;
      throw new PluginFailed(plugin, name, "threw", messageOf(error));
    }

    // A waterfall tap may edit its copy instead of returning an answer.
    const answer = returned ?? (isWaterfall(name) ? copy : undefined);
    if (answer === undefined) return undefined;
    const checked = HOOKS[name].answer.safeParse(answer);
    if (checked.success) return checked.data;
    throw new PluginFailed(plugin, name, "contract", `its answer is malformed. ${z.prettifyError(checked.error)}`);
  }
}

const isWaterfall = (name: HookName): boolean => HOOKS[name].kind === AsyncSeriesWaterfallHook;

type TapAnswer<Name extends HookName> = { plugin: string; answer: AnswerOf<Name> };

const pluginOf = (tap: FullTap): string => (tap as { plugin?: string }).plugin ?? tap.name;

/** Each tap gets its own copy of the plain data, so that none can alter a receipt or a gate. */
function clonePlainData(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(clonePlainData);
  if (!isRecord(value) || Object.getPrototypeOf(value) !== Object.prototype) return value;
  return Object.fromEntries(Object.entries(value).map(([key, held]) => [key, clonePlainData(held)]));
}

/** Rejects if `signal` aborts: when `work` ends, or after `GRACE_MS` if it doesn't. */
function withGracePeriod<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    signal.addEventListener("abort", () => sleep(GRACE_MS, signal.reason, { ref: false }).then(reject), { once: true });
    work().then((result) => (signal.aborted ? reject(signal.reason) : resolve(result)), reject);
  });
}
