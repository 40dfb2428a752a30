import { join, relative } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import picomatch from "picomatch";
import { z } from "zod";
import { type Config, secondsFor, type TimeoutName } from "../config/schema.js";
import type { Check } from "../contracts/check.js";
import type { Forge, PluginCommand } from "../contracts/plugin.js";
import { SEALED_SERVICES, type Services } from "../contracts/services.js";
import type { Site, SiteRequest } from "../contracts/site.js";
import type { Role, Toolchain } from "../contracts/toolchain.js";
import { messageOf, UsageError } from "../errors.js";
import type { Repository } from "../git/repository.js";
import { Cache, cacheFolderOf } from "../journal/cache.js";
import { Journal, type View, type ViewDefinition } from "../journal/journal.js";
import { Pool } from "../pool/pool.js";
import { createQueue } from "../process/deadline.js";
import { requireDiskSpace } from "../process/disk.js";
import {
  isKernelEvent,
  type JournalEvent,
  type KernelEvent,
  type PluginEvent,
  Request,
  type Scope,
} from "../schema/events.js";
import type { Redactor } from "../secrets/redactor.js";
import { type BacklogSource, cachedBacklog } from "./backlog.js";
import { Dispatcher } from "./dispatcher.js";
import type { LoadedProject } from "./loaded-project.js";
import { createRedactor } from "./project-redactor.js";

/** How long `close` waits for `onEvent` listeners that are still running. */
const LISTENER_GRACE_MS = 5000;

type Listener<Kind extends "onEvent" | "onStart" | "onClose"> = { plugin: string; run: Parameters<Forge[Kind]>[0] };

/** What the plugins registered, and the stores that they share. Each store opens when first used. */
export class Host {
  readonly config: Config;
  readonly stateFolder: string;
  readonly backlog: BacklogSource;
  readonly redactor: Redactor;
  readonly pool = new Pool();
  readonly checks: Check[] = [];
  readonly toolchains: Toolchain[] = [];
  readonly commands: PluginCommand[] = [];
  readonly secrets = new Set<string>();
  readonly eventSchemas = new Map<string, z.ZodObject>();
  readonly services = new Map<string, { factory: () => unknown; made?: Promise<unknown> }>();
  readonly listeners = {
    event: [] as Listener<"onEvent">[],
    start: [] as Listener<"onStart">[],
    close: [] as Listener<"onClose">[],
  };
  readonly dispatcher = new Dispatcher({
    seconds: () => this.secondsFor("plugin"),
    record: (event) => this.record(event),
    emit: (event) => this.emit(event),
  });
  readonly testQueue: ReturnType<typeof createQueue>;
  private readonly matchesGenerated: (path: string) => boolean;
  private readonly opened: { journal?: Journal; cache?: Cache } = {};
  private readonly listening = new Set<Promise<unknown>>();
  /** The views that were requested. They open at the next append, so that asking for one doesn't open the journal. */
  private readonly viewsToOpen = new Map<string, () => unknown>();
  private delivered = 0;
  private delivering = false;

  constructor(readonly project: LoadedProject) {
    this.config = project.config;
    this.stateFolder = join(project.root, ".forge");
    this.redactor = createRedactor(project.root, project.secrets);
    this.backlog = cachedBacklog(project.backlog, this.redactor);
    this.matchesGenerated = picomatch(this.config.project.generated.filter(Boolean), { dot: true });
    this.testQueue = createQueue(this.config.concurrency.max_test_runs);
  }

  get repository(): Repository {
    if (this.project.repository instanceof UsageError) throw this.project.repository;
    return this.project.repository;
  }

  get journal(): Journal {
    if (!this.opened.journal) {
      this.opened.journal = new Journal(this.stateFolder, this.redactor);
      this.delivered = this.opened.journal.lastSeq;
    }
    return this.opened.journal;
  }

  get cache(): Cache {
    const { repository, root } = this.project;
    this.opened.cache ??= new Cache(cacheFolderOf(repository instanceof UsageError ? root : repository.gitDir));
    return this.opened.cache;
  }

  async withSite<T>(request: SiteRequest, work: (site: Site) => Promise<T>): Promise<T> {
    const workspaces = await this.use("workspace");
    return workspaces.withSite({ ...request, base: this.project.base }, work);
  }

  secondsFor(what: TimeoutName): number {
    return secondsFor(what, this.config, this.suiteSeconds);
  }

  /** How long the last whole run of the tests took. */
  get suiteSeconds(): number {
    return this.cache.table<number>("measures").get("suite_seconds") ?? 0;
  }

  set suiteSeconds(seconds: number) {
    this.cache.table<number>("measures").putSync("suite_seconds", seconds);
  }

  roleOf(path: string): Role {
    const roles = this.toolchains.map((toolchain) => toolchain.roleOf(path));
    return (["lock", "runner", "test", "code"] as const).find((role) => roles.includes(role)) ?? "other";
  }

  isGenerated(path: string): boolean {
    const { root, home } = this.project;
    const spellings = [path, relative(home, join(root, path))];
    return this.roleOf(path) === "lock" || spellings.some((one) => this.matchesGenerated(one));
  }

  async use<Name extends keyof Services>(name: Name): Promise<Services[Name]> {
    const service = this.services.get(name);
    if (!service) throw new UsageError(`No plugin provides ${name}. Correct the name, or enable the plugin that does.`);
    service.made ??= Promise.resolve().then(service.factory);
    return service.made as Promise<Services[Name]>;
  }

  /** As `use`, but resolves to undefined if no plugin provides the service. */
  async useIfProvided<Name extends keyof Services>(name: Name): Promise<Services[Name] | undefined> {
    return this.services.has(name) ? this.use(name) : undefined;
  }

  provide(name: string, factory: () => unknown): void {
    if (SEALED_SERVICES.includes(name) && this.services.has(name))
      throw new Error(`the service ${name} can't be replaced`);
    this.services.set(name, { factory });
  }

  view<Row>(definition: ViewDefinition<Row>): View<Row> {
    const open = () => this.journal.view(definition);
    this.viewsToOpen.set(definition.name, open);
    return { get: (key) => open().get(key), entries: (prefix) => open().entries(prefix) };
  }

  /** Appends the kernel's own events in one transaction. */
  record(...events: (KernelEvent & Scope)[]): void {
    this.append(events);
  }

  /** Appends a request for the engine. `source` overrides any source that the request names. */
  request(request: Request, source: string): void {
    const checked = Request.parse(request);
    this.record({ ...checked, source, epic: checked.type === "epic_queued" ? checked.spec.id : request.epic });
  }

  emit(given: PluginEvent): void {
    // As the journal will store it, so that the type that is checked is the type that is stored.
    const event: PluginEvent = JSON.parse(JSON.stringify(given ?? {}));
    if (typeof event?.type !== "string" || isKernelEvent(event))
      throw new Error(`a plugin can't emit "${event?.type}": it needs a type that isn't the kernel's`);
    const checked = this.eventSchemas.get(event.type)?.safeParse(given);
    if (checked?.error) throw new Error(`the event ${event.type} is malformed. ${z.prettifyError(checked.error)}`);
    this.append([{ ...event, ...JSON.parse(JSON.stringify(checked?.data ?? {})), type: event.type }]);
  }

  /** Calls the listeners with the events that any process has appended since the last call, in order. */
  deliver(): void {
    if (this.delivering) return;
    this.delivering = true;
    try {
      while (this.journal.lastSeq > this.delivered)
        for (const event of [...this.journal.events({ after: this.delivered })]) {
          this.delivered = event.seq;
          for (const listener of this.listeners.event) this.notify(listener, event);
        }
    } finally {
      this.delivering = false;
    }
  }

  async close(): Promise<void> {
    await Promise.race([Promise.all(this.listening), sleep(LISTENER_GRACE_MS, undefined, { ref: false })]);
    for (const { run } of this.listeners.close.splice(0).reverse()) {
      try {
        await run();
      } catch {
        // One plugin's failure must not keep the others, or the stores, from closing.
      }
    }
    await Promise.all([this.pool.close(), this.opened.journal?.close(), this.opened.cache?.close()]);
  }

  private append(events: PluginEvent[]): void {
    for (const open of this.viewsToOpen.values()) open();
    this.viewsToOpen.clear();
    try {
      this.journal.append(...events);
    } catch (error) {
      requireDiskSpace(this.stateFolder);
      throw error;
    }
    this.deliver();
  }

  /** Calls a listener. One that throws is reported once and removed, and blocks nothing. */
  private notify(listener: Listener<"onEvent">, event: JournalEvent): void {
    const handled = (async () => listener.run(structuredClone(event)))().catch((error: unknown) => {
      if (!this.listeners.event.includes(listener)) return;
      this.listeners.event = this.listeners.event.filter((other) => other !== listener);
      this.record({ type: "plugin_failed", plugin: listener.plugin, hook: "onEvent", message: messageOf(error) });
    });
    this.listening.add(handled);
    void handled.finally(() => this.listening.delete(handled));
  }
}
