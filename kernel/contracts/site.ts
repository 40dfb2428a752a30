import type { Command, Environment, ProcessResult, RunOptions } from "../process/run.js";

/** What one command may touch. All paths are absolute; some may not exist. */
export interface Sandbox {
  /** The worktree, the command's temp folder and build caches. */
  writable: string[];
  /** What must be readable wherever it lies: the commit's history, installed dependencies. */
  readable: string[];
  /** Never readable, even under `readable`. The isolation adds the user's credentials to these. */
  hidden: string[];
  /** `allowlist`: the project's registries and services, and `project.sandbox.hosts`. `true`: the machine's network. */
  network: boolean | "allowlist";
  /** Further hosts, reached whatever `network` says, as `project.sandbox.hosts` writes them. */
  hosts?: string[];
  /** The command fills a folder that other worktrees use, so it gets no cache that an agent could have written. */
  cleanCaches?: boolean;
}

/** The options of a command that runs in a site's sandbox. */
export interface SiteRunOptions extends RunOptions {
  /** Added to the site's variables. */
  env?: Environment;
  /** Paths added to the site's sandbox, and another network setting. */
  sandbox?: Partial<Sandbox>;
}

/** A folder in which commands run isolated, with a minimal environment. Every process that it starts ends with it. */
export interface Site {
  root: string;
  /** Private, and kept with the worktree. */
  cache: string;
  temp: string;
  env: Environment;
  /** The variables for a command of the user's own that runs outside the sandbox. None leads to what an agent can write. */
  outsideEnv: Environment;
  sandbox: Sandbox;
  /** In a `ready` site: whether every project's set-up succeeded. */
  isSetUp?: boolean;
  /** Aborts when the site ends. Give it as `lingerUntil` to keep a server running. */
  closed: AbortSignal;
  run(command: Command, options?: SiteRunOptions): Promise<ProcessResult>;
  /** Runs `start`, which starts servers outside the sandbox, and lets the site's commands reach them. */
  reachServers(start: () => Promise<void>): Promise<void>;
  /** Writes a tree of the current files, and returns its id. */
  snapshot(): Promise<string>;
  /** Files of the tree that have changed since it was checked out. */
  modified(): Promise<string[]>;
  /** Changed files that no snapshot can hold, because they lie in a submodule. */
  listSubmoduleEdits?(): Promise<string[]>;
}

/** Which files `forge.withSite` is to run commands in. */
export type SiteRequest = {
  signal: AbortSignal;
  /** Default: the config's. */
  isolation?: string;
} & (
  | {
      /** Worktrees of different purposes never share a folder. */
      purpose: string;
      commit: string;
      tree?: string;
      /** Set up each project, and start the services. */
      ready?: boolean;
      /** With `ready`: put the project's linters on PATH too: all, or those that read these files. */
      linters?: boolean | readonly string[];
      /** With `ready`: false leaves the services out. */
      services?: boolean;
      salvageTo?: string;
    }
  | { root: string }
);

/** A request as the workspace service gets it. `base` is the commit that the user trusts, if not the target's tip. */
export type TrustedSiteRequest = SiteRequest & { base?: string };
