import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { Epic, type Forge, type Services } from "forge-agent";
import { z } from "zod";
import type { AttemptRecord, Kind } from "#kernel";

/** A list that a model may leave out of its answer. */
export const OptionalStrings = z.array(z.string()).default([]);

export type Level = Services["profile"]["level"];

/** The level of the chosen profile, which decides the agents that run. Undefined if no model is available. */
export async function getTeamLevel(forge: Forge): Promise<Level | undefined> {
  if (!(await forge.use("models")).available()) return undefined;
  return forge.has("profile") ? (await forge.use("profile")).level : "standard";
}

/** The candidates of the latest round, in the order that they finished. That order is not a ranking. */
export const lastRound = (tried: readonly AttemptRecord[]): AttemptRecord[] =>
  tried.filter(({ attempt }) => attempt.number === tried.at(-1)?.attempt.number);

/** Writes a file for the user to read, under `.forge/`. */
export async function writeStateFile(forge: Forge, path: string, text: string): Promise<void> {
  const file = join(forge.stateFolder, path);
  await mkdir(dirname(file), { recursive: true });
  await writeFile(file, text);
}

interface FollowUp {
  /** Its prompt opens the description. */
  role: string;
  suffix: string;
  kind: Kind;
  title: string;
  facts: string;
  priority: number;
}

/** An id has 80 characters, and must leave room for a suffix. */
const MAX_ID_PREFIX_LENGTH = 70;

/** Queues a follow-up to a landed epic. */
export async function queueFollowUp(forge: Forge, after: Epic, { role, suffix, facts, ...own }: FollowUp) {
  const description = `${(await forge.use("roles")).get(role).prompt}\n\n${facts}`;
  const id = `${after.id.slice(0, MAX_ID_PREFIX_LENGTH)}-${suffix}`;
  forge.request({ type: "epic_queued", spec: Epic.parse({ ...own, id, description }) });
}

/** The prompt section with the subtasks that the user wrote. */
export const stepsSection = ({ subtasks }: Epic) => ({
  title: "The steps of the epic",
  text: subtasks.map(({ title, description }) => `- ${title} ${description}`).join("\n"),
});

/** The prompt section with the criteria, which an answer refers to by number. */
export const criteriaSection = (criteria: readonly string[]) => ({
  title: "Criteria",
  text: criteria.map((text, index) => `${index + 1}. ${text}`).join("\n"),
});
