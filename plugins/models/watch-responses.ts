import { AsyncLocalStorage } from "node:async_hooks";

export type Fetch = typeof globalThis.fetch;

const listeners = new AsyncLocalStorage<(bytes: Uint8Array) => void>();

/** Calls `listener` with each chunk of each response that `start` requests through a `watchable` fetch. */
export const watchResponses = <Result>(listener: (bytes: Uint8Array) => void, start: () => Result): Result =>
  listeners.run(listener, start);

export function watchable(fetch: Fetch): Fetch {
  return async (input, init) => {
    const listener = listeners.getStore();
    const response = await fetch(input, init);
    const watcher = new TransformStream<Uint8Array, Uint8Array>({
      transform(bytes, next) {
        listener?.(bytes);
        next.enqueue(bytes);
      },
    });
    return new Response(response.body?.pipeThrough(watcher), response);
  };
}
