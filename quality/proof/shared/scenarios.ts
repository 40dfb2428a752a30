import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Forge } from "forge-agent";
import { z } from "zod";
import { findYaml, readDocument, refuseTypedNull, validate } from "#config";

export const ACCEPTANCE_FILE = "ACCEPTANCE.yaml";

function isPattern(source: string): boolean {
  try {
    return new RegExp(source, "m") instanceof RegExp;
  } catch {
    return false;
  }
}

/** One text or several. An empty one demands nothing, so it is dropped. */
const texts = z
  .union([z.string().transform((one) => [one]), z.array(z.string())])
  .transform((all) => all.filter(Boolean))
  .default([]);

export const Scenario = z.strictObject({
  name: z.string().min(1),
  /** It judges this epic, and every epic after this one has landed. Without it, every epic. */
  epic: z.string().optional(),
  run: z.string().trim().default(""),
  input: z.string().optional(),
  exit_code: z.number().int().optional(),
  stdout_contains: texts,
  stdout_matches: texts.refine((all) => all.every(isPattern), "is not a regular expression: correct it"),
  stderr_contains: texts,
  file_exists: texts,
  file_contains: z.record(z.string(), texts).default({}),
  runtime_under_s: z.number().positive().optional(),
});
export type Scenario = z.infer<typeof Scenario>;

export const Acceptance = z.strictObject({ setup: z.string().optional(), scenarios: z.array(Scenario).default([]) });
export type Acceptance = z.infer<typeof Acceptance>;

export function readAcceptance(home: string): Acceptance {
  const file = findYaml(join(home, ACCEPTANCE_FILE));
  if (!existsSync(file)) return { scenarios: [] };
  const document = readDocument(file);
  const acceptance = validate(document, Acceptance);
  refuseTypedNull(document, listTextPaths(document.data));
  return acceptance;
}

/** The places in a valid file where a scenario gives or expects text. */
function listTextPaths(data: unknown): PropertyKey[][] {
  const scenarios: { file_contains?: object }[] = Object(data).scenarios ?? [];
  return scenarios.flatMap(({ file_contains }, at) => [
    ...["input", "stdout_contains", "stdout_matches", "stderr_contains"].map((key) => ["scenarios", at, key]),
    ...Object.keys(file_contains ?? {}).map((name) => ["scenarios", at, "file_contains", name]),
  ]);
}

/** The scenarios as the user's checkout had them when the run started, so that nothing in the run can change its judge. */
export function acceptanceAtStart(forge: Forge): () => Acceptance {
  let atStart: Acceptance | undefined;
  forge.onStart(() => {
    atStart = readAcceptance(forge.home);
  });
  return () => atStart ?? readAcceptance(forge.home);
}

/** It has a command, and says what to expect of it. */
export function isFilled({ run, exit_code, runtime_under_s, file_contains, ...expected }: Scenario): boolean {
  const { stdout_contains, stdout_matches, stderr_contains, file_exists } = expected;
  const lists = [stdout_contains, stdout_matches, stderr_contains, file_exists, ...Object.values(file_contains)];
  return run !== "" && (exit_code !== undefined || runtime_under_s !== undefined || lists.flat().length > 0);
}
