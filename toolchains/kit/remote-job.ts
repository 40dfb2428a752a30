import {
  type Attempt,
  type AttemptResult,
  type PluginEvent,
  type Repository,
  type Stop,
  Unavailable,
  UsageError,
} from "forge-agent";

/** What an engine sends to another machine. The code travels by git, under `refs`. */
export interface RemoteJob {
  attempt: Attempt;
  url: string;
  refs: string;
  /** The project's folder in the repository. */
  home: string;
}

export type RemoteAnswer = { events: PluginEvent[] } & ({ result: AttemptResult } | { stop: Stop });

export const queueOf = (prefix: string, toolchain: string): string => `${prefix}-${toolchain}`;

/** Moves refs to or from the repository that engine and workers share. */
export async function carry(
  repository: Repository,
  way: "push" | "fetch",
  url: string,
  refspecs: readonly string[],
): Promise<void> {
  const flags = way === "push" ? ["--no-verify", "--no-follow-tags"] : ["--no-tags", "--no-write-fetch-head"];
  const { code, stderr } = await repository.tryGit([
    way,
    "--quiet",
    "--force",
    "--no-recurse-submodules",
    ...flags,
    "--",
    url,
    ...refspecs,
  ]);
  if (code !== 0) throw new Unavailable(`git ${way} with ${url} failed: ${stderr}`);
}

/** Temporal's SDK is an optional peer. */
export const needsTemporal = (error: NodeJS.ErrnoException): never => {
  if (error.code !== "ERR_MODULE_NOT_FOUND") throw error;
  throw new UsageError(
    "Temporal's SDK is not installed. Beside Forge, run: npm install @temporalio/client @temporalio/worker @temporalio/workflow @temporalio/activity",
  );
};
