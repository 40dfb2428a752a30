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

/**
 * Turns a candidate into commands, by running each of its steps once on the base. A step that fails here is dropped.
 * So is one that leaves nothing for the tests, such as a linter.
 */
export async function probeSteps(project: ProjectHandle, { steps, test }: Candidate): Promise<Commands> {
  const lastInstall = steps.findLastIndex(({ installs }) => installs);
  const setup: string[] = [];
  const build: string[] = [];
  if (steps.length > 0)
    await project.withSetUp(lastInstall < 0 ? {} : { setup: NOTHING }, async (workspace) => {
      for (const [at, { command, installs }] of steps.entries()) {
        const isUseful = installs
          ? (await workspace.run(command, { sandbox: { network: "allowlist" } })).exitCode === 0
          : await leavesFiles(workspace, command);
        if (isUseful) (at <= lastInstall ? setup : build).push(command);
      }
    });
  const commands = { setup: setup.join(" && "), build: build.join(" && "), test };
  return Object.fromEntries(Object.entries(commands).filter(([, command]) => command));
}
