import type { Forge } from "../contracts/plugin.js";
import { valueAt } from "../data.js";
import { withholdFromGit } from "../git/environment.js";
import type { Host } from "../host/host.js";
import { runAttempt } from "../pipeline/attempt.js";
import { renderPrompt } from "../pipeline/prompt.js";
import { listProjects } from "../proof/project-handle.js";
import { readToolVersions, runTests } from "../proof/run-tests.js";
import { proveWithRulings } from "../proof/waivers.js";
import { isKernelEvent, Request } from "../schema/events.js";

const PERSON_ONLY: readonly Request["type"][] = ["epic_approved", "epic_reverted"];

/**
 * Creates the `Forge` object for one plugin. What it registers carries its name, and it can't write the kernel's
 * events.
 */
export function createForge(host: Host, plugin: string): Forge {
  return {
    hooks: host.dispatcher.hooksFor(plugin),
    config: host.config,
    home: host.project.home,
    stateFolder: host.stateFolder,
    env: host.project.env,
    pool: host.pool,
    toolchains: host.toolchains,
    permissions: host.project.permissions,
    secrets: host.secrets,
    get repository() {
      return host.repository;
    },
    get cache() {
      return host.cache;
    },
    get journal() {
      const { journal } = host;
      return { events: journal.events.bind(journal), lastSeq: journal.lastSeq, blobs: journal.blobs };
    },
    setting: ({ key, schema }) => (valueAt(host.config, key.split(".")) as never) ?? schema.parse(undefined),
    secondsFor: (what) => host.secondsFor(what),
    roleOf: (path) => host.roleOf(path),
    isGenerated: (path) => host.isGenerated(path),

    provide: (name, factory) => host.provide(name, factory),
    use: (name) => host.use(name),
    has: (name) => host.services.has(name),

    addCheck: (check) => void host.checks.push(check),
    addToolchain: (toolchain) => void host.toolchains.push(toolchain),
    addCommand: (command) => void host.commands.push(command),
    addEvent(type, schema) {
      if (isKernelEvent({ type })) throw new Error(`${type} is one of the kernel's events`);
      host.eventSchemas.set(type, schema);
    },
    addSecret(name) {
      host.secrets.add(name);
      withholdFromGit(name);
      host.redactor.add({ name, value: host.project.env[name] ?? "", declared: true });
    },
    addSecretValue: (name, value) => host.redactor.add({ name, value, declared: true }),
    redact: (data) => host.redactor.data(data),
    view: (definition) => host.view(definition),

    emit: (event) => host.emit(event),
    request(request) {
      const checked = Request.parse(request);
      if (PERSON_ONLY.includes(checked.type))
        throw new Error(`only a person can request ${checked.type}, not a plugin`);
      host.request({ ...checked, epic: request.epic }, `plugin:${plugin}`);
    },
    onEvent: (run) => void host.listeners.event.push({ plugin, run }),
    onStart: (run) => void host.listeners.start.push({ plugin, run }),
    onClose: (run) => void host.listeners.close.push({ plugin, run }),

    prompt: (prompt, signal) => renderPrompt(host, { sections: [], ...prompt }, signal),
    prove: (request) => proveWithRulings(host, request),
    runTests: (request) => runTests(host, request),
    listProjects: (request) => listProjects(host, request),
    toolsOf: (request) => readToolVersions(host, request),
    withSite: (request, work) => host.withSite(request, work),
    removeIdleWorktrees: async () => (await host.use("workspace")).cleanUp({ removeWorktrees: true }),
    runAttempt: (attempt, context) => runAttempt(host, attempt, context),
  };
}
