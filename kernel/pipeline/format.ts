import type { AttemptContext } from "../contracts/services.js";
import type { Site } from "../contracts/site.js";
import type { Host } from "../host/host.js";

/** A job's `formatted`. Files that haven't changed since the last call aren't formatted again. */
export function createFormatter(
  host: Pick<Host, "useIfProvided">,
  site: Site,
  base: string,
  context: AttemptContext,
): () => Promise<string> {
  const { signal, emit, memo } = context;
  let last: { tree: string; formatted: string } | undefined;
  return async () => {
    const tree = await site.snapshot();
    const format = await host.useIfProvided("formatter");
    if (!format) return tree;
    if (last?.tree !== tree) last = { tree, formatted: await format({ base, tree, signal, emit, memo }) };
    return last.formatted;
  };
}
