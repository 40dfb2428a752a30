import { existsSync } from "node:fs";
import { relative, resolve } from "node:path";
import { type Attempt, type Forge, isEvent, readTree, UsageError } from "forge-agent";
import { digest } from "#kernel";
import { type RemoteJob, withoutLogin } from "#shared";

export function createJob(forge: Forge, attempt: Attempt, url: string, id: string): RemoteJob {
  const started = [...forge.journal.events({ epic: attempt.epic.id })].findLast((one) => isEvent(one, "epic_started"));
  return {
    attempt,
    refs: `refs/forge/jobs/${id}`,
    url: withoutLogin(url),
    home: relative(forge.repository.root, forge.home),
    config: started?.base,
  };
}

/**
 * The same after a crash, so that an attempt that is under way, or over, is joined and not paid for again.
 * An epic that has ended gets new ids when it runs again.
 */
export function deriveWorkflowId(forge: Forge, { epic, subtask, number, from, built }: Attempt): string {
  const since = [...forge.journal.events({ epic: epic.id })].findLast(
    ({ type }) => type === "plan_made" || type === "epic_started",
  );
  return `forge-${epic.id}-${subtask.id}-${number}-${digest([since?.time, from, built?.commit]).slice(0, 10)}`;
}

export async function resolveRemoteUrl({ repository }: Forge, remote: string): Promise<string> {
  const url = (await repository.gitOrUndefined(["remote", "get-url", "--", remote])) ?? (/[/:]/.test(remote) && remote);
  if (!url)
    throw new UsageError(
      `executor.temporal.git_remote is "${remote}", and there is no such remote. Name one that every machine can reach.`,
    );
  const folder = resolve(repository.root, url);
  return existsSync(folder) ? folder : url;
}

/** The toolchain by which a job is queued. A machine that lacks a second one hands the job back. */
export async function detectToolchain(forge: Forge, { attempt, home }: RemoteJob): Promise<string> {
  const tree = (await readTree(forge.repository, attempt.base)).within(home || ".");
  const { language, commands, parts } = forge.config.project;
  const needed: string[] = [];
  for (const part of parts.length > 0 ? parts : [{ path: ".", language, commands }])
    for (const { name, aliases = [], detect } of forge.toolchains) {
      const isNeeded = part.language
        ? [name, ...aliases].includes(part.language)
        : (await detect(tree.within(part.path))).some((path) => path === "." || !part.commands.test);
      if (isNeeded) needed.push(name);
    }
  // Every machine that runs Forge has Node and a shell, so any other toolchain narrows the choice more.
  return needed.find((name) => !["typescript", "custom"].includes(name)) ?? needed[0] ?? "custom";
}
