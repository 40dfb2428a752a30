import type { z } from "zod";
import type { Check } from "../contracts/check.js";
import type { RunRequest, RunResult } from "../contracts/engine.js";
import type { Plan } from "../contracts/hooks.js";
import type { Forge, PluginCommand } from "../contracts/plugin.js";
import { messageOf } from "../errors.js";
import type { LoadedProject } from "../host/loaded-project.js";
import { cancelEpic } from "../pipeline/cancel.js";
import { resolveTarget, runEngine } from "../pipeline/engine.js";
import { LEASE, readEpicStates, verifyLanding } from "../pipeline/epic-states.js";
import { draftPlan } from "../pipeline/plan.js";
import type { Epic } from "../schema/epic.js";
import type { PersonSource, Request } from "../schema/events.js";
import type { Receipt } from "../schema/receipt.js";
import type { EpicState } from "../state/epic-state.js";
import { createForge } from "./facade.js";
import { openHost } from "./open-host.js";

/** An open Forge, for the CLI and other programs: all that a plugin has, and the engine. */
export interface KernelSession {
  forge: Forge;
  commands: readonly PluginCommand[];
  checks: readonly Check[];
  /** The names of the services that plugins provide. */
  services: readonly string[];
  /** The taps of the `build` hook. */
  workers: readonly { name: string; plugin: string }[];
  /** The schemas of the plugins' events, by type. */
  eventSchemas: ReadonlyMap<string, z.ZodObject>;
  backlog(): Epic[];
  target(): Promise<string>;
  /** Where each epic stands on a branch or at a commit. */
  states(target: string, backlog: readonly Epic[]): Promise<EpicState[]>;
  /** Proves the commit of an epic that is landed and unverified. Where it passes, the epic is done. */
  verifyLanding(epic: EpicState, signal: AbortSignal): Promise<Receipt>;
  /** The id of the process that holds the lease, if any does. */
  engine(): number | undefined;
  /** Runs the planners on an epic. Nothing is built, and the epic's state doesn't change. */
  plan(epic: Epic, signal: AbortSignal): Promise<Plan>;
  /** Calls every `onStart` listener as a dry run, and returns their errors. */
  tryStart(signal: AbortSignal): Promise<{ plugin: string; message: string }[]>;
  /**
   * Calls the `onStart` listeners of one worker's plugin as a dry run, and throws their error. For machines that only
   * build.
   */
  checkWorker(worker: string, signal: AbortSignal): Promise<void>;
  /** Journals a person's request. Plugins never get a session, so this is the only way to approve. */
  request(request: Request, source: PersonSource): void;
  /** Stops an epic, and keeps its work on its branch. One that is running stops within moments after this resolves. */
  cancel(epic: Epic, source: PersonSource): Promise<void>;
  run(request: RunRequest): Promise<RunResult>;
  close(): Promise<void>;
}

/** Starts the kernel. Only the studio's loader calls this, once the user has allowed the project's config. */
export async function startSession(project: LoadedProject, warn?: (message: string) => void): Promise<KernelSession> {
  const host = await openHost(project, warn);
  let closing: Promise<void> | undefined;
  return {
    forge: createForge(host, "forge"),
    commands: host.commands,
    checks: host.checks,
    services: [...host.services.keys()],
    workers: host.dispatcher.taps("build"),
    eventSchemas: host.eventSchemas,
    backlog: () => structuredClone(host.backlog.read()),
    target: () => resolveTarget(host),
    states: (target, backlog) => readEpicStates(host, target, backlog),
    verifyLanding: (epic, signal) => verifyLanding(host, epic, signal),
    engine: () => host.journal.locks.holder(LEASE),
    async plan(epic, signal) {
      const base = await host.repository.resolve(`refs/heads/${await resolveTarget(host)}`);
      return host.dispatcher.waterfall("plan", draftPlan(host, epic, base), { signal });
    },
    async tryStart(signal) {
      const target = await resolveTarget(host);
      const refusals: { plugin: string; message: string }[] = [];
      for (const { plugin, run } of host.listeners.start) {
        try {
          await run({ target, signal, dryRun: true });
        } catch (error) {
          refusals.push({ plugin, message: messageOf(error) });
        }
      }
      return refusals;
    },
    async checkWorker(worker, signal) {
      const plugins = host.dispatcher.taps("build").flatMap(({ name, plugin }) => (name === worker ? plugin : []));
      for (const { plugin, run } of host.listeners.start)
        if (plugins.includes(plugin)) await run({ target: host.config.project.target ?? "", signal, dryRun: true });
    },
    request: (request, source) => host.request(request, source),
    cancel: (epic, source) => cancelEpic(host, epic, source),
    run: (request) => runEngine(host, request),
    close() {
      closing ??= host.close();
      return closing;
    },
  };
}
