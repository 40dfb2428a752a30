import { existsSync, readFileSync, realpathSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { readTree } from "forge-agent";
import { z } from "zod";
import { findYaml } from "#config";
import type { Session } from "#internal";
import { Backlog, parseJson } from "#kernel";
import { snapshotCheckout } from "#shared";
import type { Call } from "../call.js";
import { isInstalled } from "../installed.js";

const AGENTS = ["claude", "codex", "opencode"];
const KEYS = ["ANTHROPIC_API_KEY", "OPENAI_API_KEY", "OPENROUTER_API_KEY", "AWS_BEARER_TOKEN_BEDROCK"];

const configText = (worker: string) => `# yaml-language-server: $schema=schemas/config.json
# Every key has a default. \`forge config validate\` checks this file.
worker_runtime: ${worker} # builtin | command | opencode | claude | codex | acp | docker
# project:
#   commands: { setup: "", test: "" } # only if the detected commands are wrong
isolation: auto # auto | docker | os | none
approval:
  mode: trust # auto | trust | manual
budget:
  max_usd: 20
`;

const BACKLOG_TEXT = `# yaml-language-server: $schema=schemas/backlog.json
# An epic looks like this:
#   - id: CSV-1
#     title: Split quoted fields
#     kind: feature
#     acceptance: [A comma inside quotes stays in its field]
epics: []
`;

const MODELS_TEXT = `# Your models, and any rates of your own. FORGE_MODEL overrides \`primary\`.
# primary: PROVIDER/MODEL   # anthropic, openai, google, openrouter, bedrock, vertex or azure
`;

/** Never overwrites a user's file. Only the generated schemas are rewritten. */
export async function run(call: Call): Promise<void> {
  const session = await call.open();
  const { forge, project } = session;
  const languages = await detectLanguages(session);
  const hasModel = forge.has("models") && (await forge.use("models")).available();
  const hasApiAccess = hasModel || KEYS.some((key) => forge.env[key]);
  const worker = project.configFile ? forge.config.worker_runtime : await chooseWorker(hasApiAccess);
  const written = await writeMissingFiles(project.home, {
    ...(project.configFile ? {} : { "studio/config.yaml": configText(worker) }),
    "studio/backlog.yaml": BACKLOG_TEXT,
    "studio/models.yaml": MODELS_TEXT,
    "studio/schemas/config.json": toJsonSchemaText(project.schema),
    "studio/schemas/backlog.json": toJsonSchemaText(Backlog),
  });

  const fromHere = (path: string) => relative(realpathSync(call.cwd), join(project.home, path));
  const steps = [
    languages.length === 0 &&
      "No supported project was detected. Forge looks again on each run, or you can set project.commands.test.",
    worker === "builtin" &&
      !hasModel &&
      `Set a model in ${fromHere("studio/models.yaml")}, and put its key in the environment or .env.`,
    AGENTS.includes(worker) && `Check that ${worker} is logged in, or choose another worker_runtime in the config.`,
    `Commit ${fromHere("studio")}/: forge verify reads its config from the base commit.`,
    "Check that your tests run in a fresh worktree: forge doctor --baseline",
    'Add an epic: forge backlog add "What to build"',
    "Build it: forge run --once",
  ].filter(Boolean);
  const summary = [
    `Wrote ${written.map(fromHere).join(", ")}.`,
    `Project: ${languages.join(", ") || "none yet"}. Worker: ${worker}.`,
    "",
    "Next:",
  ];
  call.print({ written, languages, worker }, [...summary, ...steps.map((step) => `  ${step}`)].join("\n"));
}

async function detectLanguages({ forge, project }: Session): Promise<string[]> {
  const checkout = await readTree(forge.repository, await snapshotCheckout(forge.repository));
  const tree = checkout.within(relative(project.root, project.home) || ".");
  const detected = await Promise.all(
    forge.toolchains.map(async (toolchain) => ((await toolchain.detect(tree)).length > 0 ? [toolchain.name] : [])),
  );
  return detected.flat();
}

function toJsonSchemaText(schema: z.ZodType): string {
  const jsonSchema = z.toJSONSchema(schema, { io: "input", target: "draft-7", unrepresentable: "any" });
  return `${JSON.stringify(jsonSchema, null, 2)}\n`;
}

/** Returns the paths that were written. */
async function writeMissingFiles(home: string, files: Record<string, string>): Promise<string[]> {
  const missing = Object.entries(files).filter(
    ([path]) => !existsSync(findYaml(join(home, path))) || isGeneratedSchema(join(home, path)),
  );
  for (const [path, text] of missing) {
    await mkdir(dirname(join(home, path)), { recursive: true });
    await writeFile(join(home, path), text);
  }
  return missing.map(([path]) => path);
}

/** A project may have a studio/schemas/ of its own. */
function isGeneratedSchema(file: string): boolean {
  const { $schema, properties } = Object(parseJson(readFileSync(file, "utf8")));
  return Boolean($schema && (properties?.worker_runtime ?? properties?.epics));
}

/** Without a model or a key, an installed agent can work under its own login. */
async function chooseWorker(hasApiAccess: boolean): Promise<string> {
  if (hasApiAccess) return "builtin";
  for (const agent of AGENTS) if (await isInstalled(agent)) return agent;
  return "builtin";
}
