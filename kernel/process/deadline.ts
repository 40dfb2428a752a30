import { AsyncLocalStorage } from "node:async_hooks";
import { setMaxListeners } from "node:events";
import { DeadlineExceeded } from "../errors.js";

const TICK_MS = 100;
/** A longer gap between two ticks means that the machine slept. */
const LONGEST_TICK_MS = 2000;

const enclosingClocks = new AsyncLocalStorage<{ waiting: number }[]>();

/** Runs `work` with a signal that aborts after `seconds` of work, and those spent so far. Sleep and `offTheClock` don't count. */
export async function withDeadline<T>(
  seconds: number,
  outer: AbortSignal | undefined,
  work: (signal: AbortSignal, spent: () => number) => Promise<T>,
): Promise<T> {
  outer?.throwIfAborted();
  const controller = new AbortController();
  const follow = () => controller.abort(outer?.reason);
  outer?.addEventListener("abort", follow);
  const clock = { waiting: 0 };
  let spent = 0;
  let last = performance.now();
  const ticker = setInterval(() => {
    const now = performance.now();
    if (clock.waiting === 0) spent += Math.min(now - last, LONGEST_TICK_MS);
    last = now;
    if (spent >= seconds * 1000) controller.abort(new DeadlineExceeded(`it ran out of time after ${seconds} s`));
  }, TICK_MS);
  try {
    return await enclosingClocks.run([...(enclosingClocks.getStore() ?? []), clock], () =>
      work(controller.signal, () => spent / 1000),
    );
  } finally {
    clearInterval(ticker);
    outer?.removeEventListener("abort", follow);
  }
}

/** As `AbortSignal.any`, whose signal Node 20 keeps for ever once a listener is left on it, with all that the listener holds. */
export function anySignal(...signals: AbortSignal[]): AbortSignal {
  const controller = new AbortController();
  for (const signal of signals) {
    if (signal.aborted) controller.abort(signal.reason);
    setMaxListeners(0, signal);
    signal.addEventListener("abort", () => controller.abort(signal.reason), { signal: controller.signal });
  }
  return controller.signal;
}

/** Runs `work` with a reading of the seconds that it has worked. */
export const withStopwatch = <T>(work: (spent: () => number) => Promise<T>): Promise<T> =>
  withDeadline(Infinity, undefined, (_, spent) => work(spent));

/** Waits (for a queue, a rate limit, a person) with every enclosing deadline stopped. */
export const offTheClock = <T>(wait: () => Promise<T>): Promise<T> => stopping(enclosingClocks.getStore() ?? [], wait);

/** Waits for work that has deadlines of its own, with only the nearest one stopped. */
export const offOwnClock = <T>(wait: () => Promise<T>): Promise<T> =>
  stopping(enclosingClocks.getStore()?.slice(-1) ?? [], wait);

/** Starts work whose waiting stops none of the caller's deadlines. */
export const aside = <T>(work: () => T): T => enclosingClocks.run([], work);

async function stopping<T>(clocks: { waiting: number }[], wait: () => Promise<T>): Promise<T> {
  for (const clock of clocks) clock.waiting++;
  try {
    return await wait();
  } finally {
    for (const clock of clocks) clock.waiting--;
  }
}

/** A queue that lets `width` jobs run at once. The time in line counts toward no deadline. */
export function createQueue(width: number): <T>(job: () => Promise<T>) => Promise<T> {
  let free = width;
  const line: (() => void)[] = [];
  return async (job) => {
    if (free > 0) free--;
    else await offTheClock(() => new Promise<void>((admit) => line.push(admit)));
    try {
      return await job();
    } finally {
      const admit = line.shift();
      if (admit) admit();
      else free++;
    }
  };
}

/** Like `Promise.all`, but nothing is still running when it rejects. */
export async function allEnded<T extends readonly unknown[] | []>(
  work: T,
): Promise<{ -readonly [K in keyof T]: Awaited<T[K]> }> {
  await Promise.allSettled(work);
  return Promise.all(work);
}
