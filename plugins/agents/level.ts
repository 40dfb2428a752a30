import type { Forge } from "forge-agent";

export type Level = "lightweight" | "standard" | "strict";

/** How much of the team the chosen profile calls for. Nothing, where no model can be asked. */
export async function teamLevel(forge: Forge): Promise<Level | undefined> {
  if (!(await forge.use("models")).available()) return undefined;
  return forge.has("profile") ? (await forge.use("profile")).level : "standard";
}
