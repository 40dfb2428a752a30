import { Console } from "node:console";
import { messageOf } from "../errors.js";
import type { Task, TaskResult } from "./pool.js";

// Standard output may have to hold JSON only.
globalThis.console = new Console(process.stderr);

/** What each thread of the pool runs. Errors go back as data. */
export default async function runTask({ module, name, input }: Task): Promise<TaskResult> {
  try {
    const exported: Record<string, (input: unknown) => unknown> = await import(module);
    if (typeof exported[name] !== "function") throw new Error(`${module} exports no function ${name}`);
    return { value: await exported[name](input) };
  } catch (error) {
    return { error: messageOf(error) };
  }
}
