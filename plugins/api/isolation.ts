import type { Command, Environment, ProcessResult, RunOptions, Sandbox, Toolchain, Tree } from "forge-agent";

/** A site, before its first command. */
export interface SitePlan {
  /** Absent where commands run in the user's own folder. */
  purpose?: string;
  root: string;
  temp: string;
  /** FORGE_RUN_ID names the site, here and in each of its commands. */
  env: Environment;
  sandbox: Sandbox;
  /** Those that the project uses. */
  toolchains: readonly Toolchain[];
  /** What the user already has: the target branch, or the base of a change that is verified. */
  base?: { commit: string; tree: Tree };
  signal: AbortSignal;
  closed: AbortSignal;
}

/** What an isolation returns once it has prepared a worktree: its variables and its sandbox. */
export interface PreparedSite extends Pick<SitePlan, "env" | "sandbox"> {
  /** Runs `start`, which starts servers outside the sandbox, and lets the site's commands reach them. */
  reachServers?(start: () => Promise<void>): Promise<void>;
}

declare module "forge-agent" {
  interface Isolation {
    /** Returns what the site's commands get in place of the plan's variables and sandbox. */
    prepare?(plan: SitePlan): Promise<PreparedSite>;
    /** Behaves as `runProcess` does, inside the sandbox. */
    run(command: Command, options: RunOptions, sandbox: Sandbox): Promise<ProcessResult>;
  }
}
