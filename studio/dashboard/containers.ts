import { hostname } from "node:os";
import type { Forge } from "forge-agent";
import { messageOf } from "#kernel";

export interface Containers {
  running: { id: string; status: string }[];
  /** Why Docker could not be asked. */
  problem?: string;
}

/** The containers that the engine with this process id has started. */
export async function listEngineContainers(forge: Forge, engine: number): Promise<Containers> {
  try {
    const { docker } = await forge.use("docker");
    const listed = await docker.listContainers({
      filters: { label: [`forge.sandbox.owner=${engine}@${hostname()}`] },
      abortSignal: AbortSignal.timeout(2000),
    });
    return { running: listed.map(({ Id, Status }) => ({ id: Id.slice(0, 12), status: Status })) };
  } catch (error) {
    return { running: [], problem: `Docker did not answer: ${messageOf(error)}` };
  }
}
