import type { Run } from "../contracts/results.js";
import type { Cache } from "../journal/cache.js";

const KEPT = 64;

export interface StoredRun {
  get(): Run | undefined;
  set(run: Run): void;
  drop(): void;
}

/** Returns one entry of the baseline cache. Storing a run evicts the oldest beyond `KEPT`. */
export function storedRun(cache: Cache, key: string): StoredRun {
  const runs = cache.table<Run>("baselines");
  const order = cache.table<string[]>("baseline_order");
  return {
    get: () => runs.get(key),
    set: (run) =>
      runs.transactionSync(() => {
        const keys = [key, ...(order.get("keys") ?? []).filter((other) => other !== key)];
        for (const stale of keys.splice(KEPT)) runs.removeSync(stale);
        order.putSync("keys", keys);
        runs.putSync(key, run);
      }),
    drop: () => void runs.removeSync(key),
  };
}
