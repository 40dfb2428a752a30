import { existsSync, readdirSync } from "node:fs";
import { extname, join, parse } from "node:path";
import { UsageError } from "forge-agent";
import type { Profile } from "forge-agent/api";
import { z } from "zod";
import { deepMerge, documentAt, findYaml, readDocument, suggest, validate } from "#config";
import { FORGE_FOLDER } from "#kit";

export const Level = z.enum(["lightweight", "standard", "strict"]);
export type Level = z.infer<typeof Level>;

const builtIn = (level: Level, description: string, reviewers: number, config: object): Profile => ({
  name: level,
  level,
  description,
  reviewers,
  config,
  guidance: "",
  source: "built-in",
});

const LEVELS: Record<Level, Profile> = {
  lightweight: builtIn(
    "lightweight",
    "For a young project: the whole proof, with a smaller team and shorter prompts",
    1,
    {
      context_budgets: { repository_map: 700, import_graph: 200, contract_registry: 400, worker_context: 400 },
    },
  ),
  standard: builtIn("standard", "Every gate, and one reviewer", 1, {}),
  strict: builtIn("strict", "Adds mutation testing and a panel of three reviewers", 3, {
    quality_gates: { mutate: true },
  }),
};

const FOLDER = "studio/profiles";
/** These are read before any profile is. */
const FORBIDDEN_KEYS = ["plugins", "disable", "profile"];

const ProfileFile = z.strictObject({
  description: z.string().default(""),
  extends: Level.default("standard"),
  config: z
    .record(z.string(), z.unknown())
    .refine(
      (config) => !FORBIDDEN_KEYS.some((key) => key in config),
      `can't set ${FORBIDDEN_KEYS.join(", ")}: move that to the project's config`,
    )
    .default({}),
  guidance: z.string().default(""),
});

/** Each profile's name, and the way to read it. A project's own replaces an example of the same name. */
export function findProfiles(home: string): Map<string, () => Profile> {
  const found = new Map<string, () => Profile>();
  for (const [root, source] of [
    [FORGE_FOLDER, "example"],
    [home, "project"],
  ] as const) {
    const folder = join(root, FOLDER);
    for (const file of existsSync(folder) ? readdirSync(folder).sort() : [])
      if ([".yaml", ".yml"].includes(extname(file)))
        found.set(parse(file).name, () => readProfile(findYaml(join(folder, `${parse(file).name}.yaml`)), source));
  }
  return new Map([...Level.options.map((level) => [level, () => LEVELS[level]] as const), ...found]);
}

function readProfile(file: string, source: Profile["source"]): Profile {
  const document = readDocument(file);
  const { extends: level, config, ...own } = validate(document, ProfileFile);
  const { data: _, ...origin } = documentAt(document, "config");
  return {
    ...LEVELS[level],
    ...own,
    name: parse(file).name,
    config: deepMerge(LEVELS[level].config, config) as object,
    origin,
    source,
  };
}

export function profileNamed(name: string, home: string): Profile {
  const profiles = findProfiles(home);
  const read = profiles.get(name);
  if (read) return read();
  throw new UsageError(
    `profile can't be "${name}", in the config or after --profile. ${suggest(name, ["auto", ...profiles.keys()])}`,
  );
}
