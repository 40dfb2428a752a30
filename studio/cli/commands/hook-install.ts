import { existsSync } from "node:fs";
import { mkdir, readFile, rename, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { Repository, UsageError } from "forge-agent";
import { quote } from "forge-agent/kit";
import { z } from "zod";
import { readDocument, validate } from "#config";
import { findHooksFolder } from "#shared";
import { type Call, textOption } from "../call.js";

/** Uses absolute paths, since an agent or an editor may run hooks with another PATH. */
const FORGE = [process.execPath, fileURLToPath(new URL("../bin.js", import.meta.url))].map(quote).join(" ");
const HOOK_SECONDS = 1800;

const ClaudeSettings = z.looseObject({
  hooks: z
    .record(
      z.string(),
      z.array(z.looseObject({ hooks: z.array(z.looseObject({ command: z.string().optional() })).default([]) })),
    )
    .default({}),
});

export function parseHookTool({ args: [tool] }: Call): "claude" | "git" {
  if (tool === "claude" || tool === "git") return tool;
  throw new UsageError(`There is no hook for "${tool}". Choose from: claude, git.`);
}

export async function run(call: Call): Promise<void> {
  const tool = parseHookTool(call);
  const repository = await Repository.open(call.cwd);
  const isolation = textOption(call, "isolation");
  const command = `${FORGE} hook run ${tool}${isolation ? ` --isolation ${quote(isolation)}` : ""}`;
  const file = await (tool === "claude" ? installForClaude : installForGit)(repository, command);
  call.print(
    { tool, file },
    `Wrote ${file}. The proof now runs ${tool === "claude" ? "before Claude Code stops" : "before each push"}.`,
  );
}

async function installForClaude({ root }: Repository, command: string): Promise<string> {
  const file = join(root, ".claude/settings.json");
  const document = existsSync(file) ? readDocument(file) : { file, data: {} };
  const { hooks } = validate(document, ClaudeSettings);
  for (const event of ["SessionStart", "Stop"]) {
    const others = (hooks[event] ?? []).map((group) => ({
      ...group,
      hooks: group.hooks.filter((hook) => !hook.command?.includes(" hook run claude")),
    }));
    hooks[event] = [
      ...others.filter((group) => group.hooks.length > 0),
      { hooks: [{ type: "command", command, timeout: HOOK_SECONDS }] },
    ];
  }
  await mkdir(dirname(file), { recursive: true });
  await writeFile(file, `${JSON.stringify({ ...(document.data as object), hooks }, null, 2)}\n`);
  return file;
}

/** An existing hook is renamed, and still runs first. */
async function installForGit(repository: Repository, command: string): Promise<string> {
  const file = join(await findHooksFolder(repository), "pre-push");
  const earlier = `${file}.before-forge`;
  if (existsSync(file) && !(await readFile(file, "utf8")).includes(" hook run git")) {
    if (existsSync(earlier))
      throw new UsageError(
        `${file} and ${earlier} both contain your own hooks. Merge them into the first, then install again.`,
      );
    await rename(file, earlier);
  }
  const script = `#!/bin/sh
refs=$(cat)
if [ -x "$0.before-forge" ]; then printf '%s\\n' "$refs" | "$0.before-forge" "$@" || exit; fi
printf '%s\\n' "$refs" | ${command}
`;
  await mkdir(dirname(file), { recursive: true });
  await writeFile(file, script, { mode: 0o755 });
  return file;
}
