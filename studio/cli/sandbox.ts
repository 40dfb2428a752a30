import { type Forge, UsageError } from "forge-agent";
import { messageOf } from "#kernel";

/** Returns why the configured sandbox can't start, or undefined if it works. */
export async function findSandboxError(forge: Forge): Promise<string | undefined> {
  try {
    await forge.use(`isolation.${forge.config.isolation}`);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

/** Throws if the sandbox can't start, so that untrusted code never runs without it. */
export async function requireSandbox(forge: Forge): Promise<void> {
  const problem = await findSandboxError(forge);
  if (problem === undefined) return;
  const flag = "--isolation none";
  throw new UsageError(
    problem.includes(flag) ? problem : `${problem} To run this code with all of your rights, pass \`${flag}\`.`,
  );
}
