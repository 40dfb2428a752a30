import { AsyncLocalStorage } from "node:async_hooks";
import { setMaxListeners } from "node:events";
import { DeadlineExceeded } from "../errors.js";

const TICK_MS = 100;
/** A longer gap between two ticks means that the machine slept. */
const LONGEST_TICK_MS = 2000;

/** Measures the time of one piece of work. It pauses while that work waits, unless another part of it is running. */
class Clock {
  /** Waits in progress, at any depth. */
  waiting = 0;
  /** The parts in progress: work with a deadline of its own, and jobs that a queue has admitted. */
  readonly parts = new Set<Clock>();

  get isRunning(): boolean {
    return this.waiting === 0 || [...this.parts].some((part) => part.isRunning);
  }
}

const enclosingClocks = new AsyncLocalStorage<Clock[]>();
const currentClocks = (): Clock[] => enclosingClocks.getStore() ?? [];

const onClock = <T>(clock: Clock, work: () => T): T => enclosingClocks.run([...currentClocks(), clock], work);

/** Runs `work` as a part that keeps the enclosing clocks running, whatever else waits under them. */
async function asPart<T>(clock: Clock, work: () => Promise<T>): Promise<T> {
  const outer = currentClocks();
  for (const { parts } of outer) parts.add(clock);
  try {
    return await onClock(clock, work);
  } finally {
    for (const { parts } of outer) parts.delete(clock);
  }
}

/**
 * Runs `work` with a signal that aborts after `seconds`, or when `outer` does. `spent` returns the seconds used so far.
 * Time in `withDeadlinePaused`, and time that the machine sleeps, doesn't count.
 */
export async function withDeadline<T>(
  seconds: number,
  outer: AbortSignal | undefined,
  work: (signal: AbortSignal, spent: () => number) => Promise<T>,
): Promise<T> {
  outer?.throwIfAborted();
  const controller = new AbortController();
  const follow = () => controller.abort(outer?.reason);
  outer?.addEventListener("abort", follow);
  const clock = new Clock();
  let spent = 0;
  let last = performance.now();
  const ticker = setInterval(() => {
    const now = performance.now();
    if (clock.isRunning) spent += Math.min(now - last, LONGEST_TICK_MS);
    last = now;
    if (spent >= seconds * 1000) controller.abort(new DeadlineExceeded(`it ran out of time after ${seconds} s`));
  }, TICK_MS);
  try {
    const timed = () => work(controller.signal, () => spent / 1000);
    // Work with no limit may be a server that idles in the background.
    return await (seconds === Infinity ? onClock(clock, timed) : asPart(clock, timed));
  } finally {
    clearInterval(ticker);
    outer?.removeEventListener("abort", follow);
  }
}

/** As `AbortSignal.any`, which leaks memory in Node 20 if a listener is left on its signal. */
export function anySignal(...signals: AbortSignal[]): AbortSignal {
  const controller = new AbortController();
  for (const signal of signals) {
    if (signal.aborted) controller.abort(signal.reason);
    setMaxListeners(0, signal);
    signal.addEventListener("abort", () => controller.abort(signal.reason), { signal: controller.signal });
  }
  return controller.signal;
}

/** Runs `work` with no deadline. `spent` returns the seconds used so far, counted as `withDeadline` does. */
export const withStopwatch = <T>(work: (spent: () => number) => Promise<T>): Promise<T> =>
  withDeadline(Infinity, undefined, (_, spent) => work(spent));

/**
 * Pauses the enclosing deadlines while it waits for a queue, a rate limit or a person. A deadline keeps running if
 * other work under it does.
 */
export const withDeadlinePaused = <T>(wait: () => Promise<T>): Promise<T> => withClocksPaused(currentClocks(), wait);

/** Pauses only the innermost deadline, while it waits for work that has deadlines of its own. */
export const withInnermostDeadlinePaused = <T>(wait: () => Promise<T>): Promise<T> =>
  withClocksPaused(currentClocks().slice(-1), () => enclosingClocks.run(currentClocks().slice(0, -1), wait));

/** Starts background work whose waits pause none of the caller's deadlines. */
export const outsideDeadlines = <T>(work: () => T): T => enclosingClocks.run([], work);

async function withClocksPaused<T>(clocks: Clock[], wait: () => Promise<T>): Promise<T> {
  for (const clock of clocks) clock.waiting++;
  try {
    return await wait();
  } finally {
    for (const clock of clocks) clock.waiting--;
  }
}

/** Returns a queue that runs up to `width` jobs at once. Waiting in it counts toward no deadline. */
export function createQueue(width: number): <T>(job: () => Promise<T>) => Promise<T> {
  let free = width;
  const line: (() => void)[] = [];
  return async (job) => {
    if (free > 0) free--;
    else await withDeadlinePaused(() => new Promise<void>((admit) => line.push(admit)));
    try {
      return await asPart(new Clock(), job);
    } finally {
      const admit = line.shift();
      if (admit) admit();
      else free++;
    }
  };
}

/** Like `Promise.all`, but it waits for every promise to settle before it rejects. */
export async function settleAll<T extends readonly unknown[] | []>(
  work: T,
): Promise<{ -readonly [K in keyof T]: Awaited<T[K]> }> {
  await Promise.allSettled(work);
  return Promise.all(work);
}
