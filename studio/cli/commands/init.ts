import { existsSync, readFileSync, realpathSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { Backlog, findYaml, readTree, snapshotCheckout } from "forge-agent";
import { parseJson } from "forge-agent/kit";
import { z } from "zod";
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
  const { forge, project } = await call.open();
  const tree = (await readTree(forge.repository, await snapshotCheckout(forge.repository))).within(
    relative(project.root, project.home) || ".",
  );
  const detected = await Promise.all(
    forge.toolchains.map(async (toolchain) => ((await toolchain.detect(tree)).length > 0 ? [toolchain.name] : [])),
  );
  const languages = detected.flat();
  const hasModel = forge.has("models") && (await forge.use("models")).available();
  const hasApiAccess = hasModel || KEYS.some((key) => forge.env[key]);
  const worker = project.configFile ? forge.config.worker_runtime : await chooseWorker(hasApiAccess);

  const schemaText = (schema: z.ZodType) =>
    `${JSON.stringify(z.toJSONSchema(schema, { io: "input", target: "draft-7", unrepresentable: "any" }), null, 2)}\n`;
  const files = {
    ...(project.configFile ? {} : { "studio/config.yaml": configText(worker) }),
    "studio/backlog.yaml": BACKLOG_TEXT,
    "studio/models.yaml": MODELS_TEXT,
    "studio/schemas/config.json": schemaText(project.schema),
    "studio/schemas/backlog.json": schemaText(Backlog),
  };
  const written = Object.entries(files).filter(
    ([path]) => !existsSync(findYaml(join(project.home, path))) || isGeneratedSchema(join(project.home, path)),
  );
  for (const [path, text] of written) {
    await mkdir(dirname(join(project.home, path)), { recursive: true });
    await writeFile(join(project.home, path), text);
  }
  const paths = written.map(([path]) => path);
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
    `Wrote ${paths.map(fromHere).join(", ")}.`,
    `Project: ${languages.join(", ") || "none yet"}. Worker: ${worker}.`,
    "",
    "Next:",
  ];
  call.print({ written: paths, languages, worker }, [...summary, ...steps.map((step) => `  ${step}`)].join("\n"));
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
