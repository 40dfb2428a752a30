import type { z } from "zod";
import { BACKLOG_FILE, readBacklog } from "./config/find.js";
import { messageOf } from "./errors.js";
import { forgeFor } from "./host/facade.js";
import type { Plan } from "./host/hooks.js";
import type { Project } from "./host/host.js";
import { type OpenOptions, openHost } from "./host/open.js";
import type { Forge, PluginCommand } from "./host/plugin.js";
import { LEASE, type RunRequest, type RunResult, runEngine, targetOf } from "./loop/engine.js";
import { draftOf } from "./loop/plan.js";
import type { Check } from "./pool/check.js";
import type { Epic } from "./schema/epic.js";

/** Forge as a program holds it: what a plugin has, and the engine. */
export interface Session {
  forge: Forge;
  project: Pick<Project, "root" | "home" | "schema" | "plugins"> & { configFile?: string; backlogFile: string };
  commands: readonly PluginCommand[];
  checks: readonly Check[];
  /** The schemas of the plugins' events, by type. */
  eventSchemas: ReadonlyMap<string, z.ZodObject>;
  backlog(): Epic[];
  target(): Promise<string>;
  /** The id of the process that holds the lease, if any does. */
  engine(): number | undefined;
  /** What the planners make of an epic. Nothing is built, and the epic's state doesn't change. */
  plan(epic: Epic, signal: AbortSignal): Promise<Plan>;
  /** Runs what plugins check as an engine starts, and gives each refusal. */
  tryStart(signal: AbortSignal): Promise<{ plugin: string; message: string }[]>;
  run(request: RunRequest): Promise<RunResult>;
  close(): Promise<void>;
}

export async function openForge(options: OpenOptions): Promise<Session> {
  const host = await openHost(options);
  const { root, home, schema, plugins, found } = host.project;
  let closing: Promise<void> | undefined;
  return {
    forge: forgeFor(host, "forge"),
    project: {
      root,
      home,
      schema,
      plugins,
      configFile: found.exists ? found.document.file : undefined,
      backlogFile: `${home}/${BACKLOG_FILE}`,
    },
    commands: host.commands,
    checks: host.checks,
    eventSchemas: host.eventSchemas,
    backlog: () => readBacklog(home),
    target: () => targetOf(host),
    engine: () => host.journal.locks.holder(LEASE),
    async plan(epic, signal) {
      const base = await host.repository.resolve(`refs/heads/${await targetOf(host)}`);
      return host.dispatcher.waterfall("plan", draftOf(host, epic, base), { signal });
    },
    async tryStart(signal) {
      const [target, refusals] = [await targetOf(host), [] as { plugin: string; message: string }[]];
      for (const { plugin, run } of host.listeners.start)
        await (async () => run({ target, signal, trial: true }))().catch((error: unknown) =>
          refusals.push({ plugin, message: messageOf(error) }),
        );
      return refusals;
    },
    run: (request) => runEngine(host, request),
    close() {
      closing ??= host.close();
      return closing;
    },
  };
}
