import { mkdir, mkdtemp, readdir, readFile, writeFile } from "node:fs/promises";
import { delimiter, join } from "node:path";
import type { Command, ProcessResult, SiteRunOptions, Workspace } from "forge-agent";
import { missingProgram, quote } from "./steps.js";

/**
 * Runs a command with a shim for `program` first on PATH, so that its calls are seen even behind `make test`. `script`
 * is shell code that gets each call's arguments: `pass "$@"` runs the real program, and `record "$@"` also saves its
 * output in `logs`.
 */
export async function recordCalls(
  workspace: Workspace,
  { program, script }: { program: string; script: string },
  command: Command,
  options: SiteRunOptions = {},
): Promise<ProcessResult & { logs: string[] }> {
  const folder = await mkdtemp(join(workspace.temp, "calls-"));
  const bin = join(folder, "bin");
  const logs = join(folder, "logs");
  await Promise.all([mkdir(bin), mkdir(logs)]);
  const path = workspace.env.PATH ?? "";
  const shim = `#!/bin/sh
real=$(PATH=${quote(path)}; command -v ${program}) || exit 127
pass() { exec "$real" "$@"; }
record() {
  log=${quote(logs)}/$(ls ${quote(logs)} | wc -l | tr -d ' ')-$$
  FORGE_RECORDED=1 "$real" "$@" >"$log" 2>&1
  status=$?
  cat "$log"
  exit $status
}
# What the tests themselves start is not the project's suite.
[ -z "$FORGE_RECORDED" ] || pass "$@"
${script}
`;
  await writeFile(join(bin, program), shim, { mode: 0o755 });
  const ran = await workspace.run(command, { ...options, env: { ...options.env, PATH: `${bin}${delimiter}${path}` } });
  if (ran.exitCode === 127) throw missingProgram(command, ran.output);
  const names = (await readdir(logs)).sort((a, b) => Number.parseInt(a, 10) - Number.parseInt(b, 10));
  return { ...ran, logs: await Promise.all(names.map((name) => readFile(join(logs, name), "utf8"))) };
}
