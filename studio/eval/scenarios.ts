import { join } from "node:path";
import { Epic, UsageError } from "forge-agent";
import { z } from "zod";
import { readDocument, suggest, validate } from "#config";
import { digest, OutcomeKind } from "#kernel";
import { FORGE_FOLDER } from "#kit";

const SUITES = { eval: ["features", "fixes", "upkeep", "refusals"], canary: ["canary"] };
export type Suite = keyof typeof SUITES;

export const SCENARIO_FOLDER = join(FORGE_FOLDER, "studio/eval/scenarios");

const Files = z.record(z.string(), z.string());
const Scenario = z.strictObject({
  id: z.string(),
  epic: z.record(z.string(), z.unknown()),
  expect: z.array(OutcomeKind).default(["done"]),
  files: Files,
  /** The body of the project's one test. */
  test: z.string(),
  /** No worker sees these two. The check runs on what landed, with `assert`, `lib` and `read`. */
  check: z.string().optional(),
  solution: Files.optional(),
});
export type Scenario = z.infer<typeof Scenario>;

export function readScenarios(suite: Suite, only: readonly string[] = []): Scenario[] {
  const all = SUITES[suite].flatMap((name) =>
    validate(readDocument(join(SCENARIO_FOLDER, `${name}.yaml`)), z.array(Scenario)),
  );
  const ids = all.map(({ id }) => id);
  const unknown = only.find((id) => !ids.includes(id));
  if (unknown !== undefined)
    throw new UsageError(`--only: no scenario is named "${unknown}". ${suggest(unknown, ids)}`);
  return all.filter(({ id }) => only.length === 0 || only.includes(id));
}

/** Every epic gets the same id, since a scenario's name could give away the answer. */
export const scenarioEpic = ({ epic }: Scenario): Epic => Epic.parse({ ...epic, id: "E1" });

/** Two results are comparable only if their scenarios have the same digest. */
export const scenarioDigest = (scenario: Scenario): string => digest(scenario);

const IMPORTS = `import assert from "node:assert/strict";\nimport * as lib from "./lib.js";\n`;

export const scenarioFiles = ({ files, test }: Scenario): Record<string, string> => ({
  "package.json": `${JSON.stringify({ name: "project", type: "module", scripts: { test: "node --test" } }, null, 2)}\n`,
  "lib.test.js": `import { test } from "node:test";\n${IMPORTS}\ntest("lib works", async () => {\n  ${test.trim()}\n});\n`,
  ...files,
});

/** A module for node's standard input. It prints `token` last, so that code that exits early doesn't pass. */
export const hiddenCheckSource = ({ check }: Scenario, token: string): string => `${IMPORTS}
import { readFileSync } from "node:fs";
const read = (path) => readFileSync(path, "utf8");
${check}
console.log(${JSON.stringify(token)});`;
