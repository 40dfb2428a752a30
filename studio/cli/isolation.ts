import { type Forge, messageOf, UsageError } from "forge-agent";

/** Why the configured sandbox can't start, or nothing where it works. */
export async function findSandboxFault(forge: Forge): Promise<string | undefined> {
  try {
    await forge.use(`isolation.${forge.config.isolation}`);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

/** Stops a command before it runs anyone's code with no sandbox. */
export async function requireSandbox(forge: Forge): Promise<void> {
  const fault = await findSandboxFault(forge);
  if (fault === undefined) return;
  const flag = "--isolation none";
  throw new UsageError(
    fault.includes(flag) ? fault : `${fault} To run this code with all of your rights, pass \`${flag}\`.`,
  );
}
