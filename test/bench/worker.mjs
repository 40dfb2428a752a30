// The built-in agent beside the real OpenCode, on one scripted task: wall time, peak memory and request bytes.
//   npm run build && node test/bench/worker.mjs [ROUNDS] [ISOLATION]
// Needs `opencode` and GNU time. The model answers at once, so all that is measured is the agents' own cost.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { callTool, scriptedModel } from "forge-agent/testing";

const [rounds = "5", isolation = "os"] = process.argv.slice(2);
const TASK = "The test in test.sh fails. Mend sum.js.";
const TARGETS = { seconds: 1 / 4, megabytes: 1 / 3, request_bytes: 1 / 4 };
const scratch = realpathSync(mkdtempSync(join(tmpdir(), "forge-bench-")));
const home = join(scratch, "home");

/** Each agent reads the file, edits it, runs the test and answers, through its own tools. */
const AGENTS = {
  forge: {
    steps: (file) => [
      callTool("read_file", { path: file }),
      callTool("edit_file", { path: file, old_string: "a - b", new_string: "a + b" }),
      callTool("bash", { command: "sh test.sh" }),
    ],
    argv: [process.execPath, fileURLToPath(new URL("../../dist/studio/cli/bin.js", import.meta.url))].concat([
      "-p",
      TASK,
      "--json",
      "--isolation",
      isolation,
    ]),
    env: (model) => model.env,
  },
  opencode: {
    steps: (filePath) => [
      callTool("read", { filePath }),
      callTool("edit", { filePath, oldString: "a - b", newString: "a + b" }),
      callTool("bash", { command: "sh test.sh", description: "Run the test" }),
    ],
    // With a title it makes no request for one, which is the fairer comparison.
    argv: ["opencode", "run", "--format", "json", "--title", "bench", "-m", "local/scripted", TASK],
    env: ({ url }) => ({
      OPENCODE_CONFIG_CONTENT: JSON.stringify({
        enabled_providers: ["local"],
        provider: {
          local: {
            npm: "@ai-sdk/openai-compatible",
            options: { baseURL: url, apiKey: "none" },
            models: { scripted: {} },
          },
        },
      }),
      ...Object.fromEntries(
        ["MODELS_FETCH", "AUTOUPDATE", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"].map((name) => [
          `OPENCODE_DISABLE_${name}`,
          "1",
        ]),
      ),
    }),
  },
};

async function measure(name) {
  const { steps, argv, env } = AGENTS[name];
  const cwd = mkdtempSync(join(scratch, `${name}-`));
  writeFileSync(join(cwd, "sum.js"), "export const sum = (a, b) => a - b;\n");
  writeFileSync(join(cwd, "test.sh"), "grep -q 'a + b' sum.js && echo PASSED\n");
  await once(spawn("git", ["init", "-q"], { cwd }), "close");
  const model = await scriptedModel(({ turn }) => steps(join(cwd, "sum.js"))[turn] ?? "Mended.");
  const report = join(scratch, "time");
  const child = spawn("/usr/bin/time", ["-o", report, "-f", "%e %M %U %S", ...argv], {
    cwd,
    env: { PATH: process.env.PATH, HOME: home, PWD: cwd, ...env(model) },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const [output, [code]] = await Promise.all([text(child.stdout), once(child, "close")]);
  await model.close();
  if (code !== 0 || !model.requests.at(-1)?.results.at(-1)?.includes("PASSED"))
    throw new Error(`${name} did not do the task (exit ${code}):\n${output}`);
  const [seconds, kilobytes, user, system] = readFileSync(report, "utf8").split(" ").map(Number);
  const request_bytes = model.requests.reduce((sum, { bytes }) => sum + bytes, 0);
  return {
    seconds,
    cpu_seconds: user + system,
    megabytes: kilobytes / 1024,
    request_bytes,
    requests: model.requests.length,
  };
}

try {
  mkdirSync(home);
  const runs = { forge: [], opencode: [] };
  // The first round warms both agents' caches, and is not counted.
  for (let round = 0; round <= Number(rounds); round++)
    for (const name of Object.keys(runs)) runs[name].push(await measure(name));
  const median = (name, key) =>
    runs[name]
      .slice(1)
      .map((run) => run[key])
      .sort((a, b) => a - b)[Math.floor(rounds / 2)];
  const rounded = (value) => Number(value.toFixed(3));
  const rows = Object.keys(runs.forge[0]).map((key) => {
    const [forge, opencode, target] = [median("forge", key), median("opencode", key), TARGETS[key]];
    const verdict = target && { target: rounded(target), met: forge / opencode <= target };
    return [key, { forge: rounded(forge), opencode: rounded(opencode), ratio: rounded(forge / opencode), ...verdict }];
  });
  console.table(Object.fromEntries(rows));
  process.exitCode = rows.some(([, { met }]) => met === false) ? 1 : 0;
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
