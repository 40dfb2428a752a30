import type { AttemptContext } from "../contracts/services.js";
import type { Site } from "../contracts/site.js";
import type { Host } from "../host/host.js";

/** A job's `formatted`. Files that haven't changed since the last call aren't formatted again. */
export function createFormatter(host: Host, site: Site, base: string, context: AttemptContext): () => Promise<string> {
  const { signal, emit, memo } = context;
  let last: { tree: string; formatted: string } | undefined;
  return async () => {
    const tree = await site.snapshot();
    if (!host.services.has("formatter")) return tree;
    if (last?.tree !== tree)
      last = { tree, formatted: await (await host.use("formatter"))({ base, tree, signal, emit, memo }) };
    return last.formatted;
  };
}
