import type { Commands, Workspace } from "forge-agent";
import type { ProjectHandle } from "#kernel";
import type { Candidate } from "./candidates.js";

/** A command that does nothing, in place of one of Forge's own steps. */
export const NOTHING = "true";

/** Runs a step, and tells whether it left a file in the worktree. A cache doesn't count. */
async function leavesFiles(workspace: Workspace, command: string): Promise<boolean> {
  const stamp = '"$TMPDIR/forge-step"';
  // File times are only as fine as the system's clock tick.
  await workspace.run(`touch ${stamp} && sleep 0.05`);
  if ((await workspace.run(command)).exitCode !== 0) return false;
  const skipped = `\\( -name .git -o -type d \\( -iname '*_cache*' -o -name '*cache__' -o -name .cache \\) \\) -prune`;
  const { stdout } = await workspace.run(`find . ${skipped} -o -newer ${stamp} ! -type d -print | head -n 1`, {
    cwd: workspace.root,
  });
  return stdout.trim() !== "";
}

/** Each probe takes a worktree that is set up. A workflow can have dozens of jobs. */
const MAX_PROBES = 6;

type Step = Candidate["steps"][number];

/** Returns a function that turns a candidate into commands, or into undefined if it has no probes left. */
export function createProbe(project: ProjectHandle): (candidate: Candidate) => Promise<Commands | undefined> {
  // Candidates share most of their steps, and a step does the same after the same others.
  const outcomes = new Map<string, boolean>();
  const keyOf = (steps: readonly Step[], kept: readonly Step[], step: Step) =>
    JSON.stringify([steps.some(({ installs }) => installs), kept, step]);
  let probes = 0;

  function recall(steps: readonly Step[]): Step[] | undefined {
    const kept: Step[] = [];
    for (const step of steps) {
      const isUseful = outcomes.get(keyOf(steps, kept, step));
      if (isUseful === undefined) return undefined;
      if (isUseful) kept.push(step);
    }
    return kept;
  }

  /** Runs each step once on the base. One that fails here is dropped. So is one that leaves nothing, such as a linter. */
  const probe = (steps: readonly Step[]) =>
    project.withSetUp(steps.some(({ installs }) => installs) ? { setup: NOTHING } : {}, async (workspace) => {
      const kept: Step[] = [];
      for (const step of steps) {
        const key = keyOf(steps, kept, step);
        if (outcomes.get(key) === false) continue;
        const isUseful = step.installs
          ? (await workspace.run(step.command, { sandbox: { network: "allowlist" } })).exitCode === 0
          : await leavesFiles(workspace, step.command);
        outcomes.set(key, isUseful);
        if (isUseful) kept.push(step);
      }
      return kept;
    });

  return async ({ steps, test }) => {
    const kept = recall(steps) ?? (probes++ < MAX_PROBES ? await probe(steps) : undefined);
    if (!kept) return undefined;
    const lastInstall = steps.findLastIndex(({ installs }) => installs);
    const join = (some: readonly Step[]) =>
      some.flatMap((step) => (kept.includes(step) ? step.command : [])).join(" && ");
    const commands = { setup: join(steps.slice(0, lastInstall + 1)), build: join(steps.slice(lastInstall + 1)), test };
    return Object.fromEntries(Object.entries(commands).filter(([, command]) => command));
  };
}
