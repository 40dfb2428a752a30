import type { Forge, Isolation, PreparedSite, SitePlan } from "forge-agent";
import type { Backend } from "./backend.js";
import type { Host } from "./network/hosts.js";

/** For a site in which only a package manager runs, to show which hosts it uses. */
export interface Probing {
  allowsAll: boolean;
  onRequest(wanted: Host): void;
}

/** What the code that prepares a site and its network may use of the sandbox that it works for. */
export interface SandboxContext extends Isolation {
  readonly forge: Forge;
  readonly backend: Backend;
  prepare(plan: SitePlan, probing?: Probing): Promise<PreparedSite>;
  writeScratchFile(text: string, name?: string): string;
  withScratch<T>(work: (folder: string) => Promise<T>): Promise<T>;
}
