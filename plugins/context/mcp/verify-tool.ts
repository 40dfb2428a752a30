import { createRequire } from "node:module";
import { join } from "node:path";
import { type Forge, runProcess } from "forge-agent";
import { z } from "zod";
import { Kind } from "#kernel";
import { FORGE_FOLDER } from "#kit";
import { type ContextTool, tool } from "./tools.js";

/** Runs the command, and not `forge.prove`: so the base's config judges, and not the one that the change may have edited. */
export function verifyTool(forge: Forge, cwd: string, signal: AbortSignal): ContextTool {
  const { bin } = createRequire(import.meta.url)("forge-agent/package.json");
  const program = [process.execPath, join(FORGE_FOLDER, bin.forge)];
  return tool({
    name: "verify",
    description:
      "Prove the working tree's change: run the tests on a clean copy, compare them with the base's, and look for tampering. Returns the receipt; only the verdict `pass` means done.",
    input: z.object({
      base: z.string().optional().describe("Default: the merge base with the default branch."),
      head: z.string().optional().describe("Default: the working tree, untracked files included."),
      kind: Kind.optional().describe("A feature or a fix needs a test that fails without it."),
      must_pass: z.array(z.string()).default([]).describe("Parts of the ids of tests that must run and pass."),
    }),
    readOnly: false,
    async run({ must_pass, ...single }) {
      const flags = [
        ...Object.entries(single).flatMap(([name, value]) => (value === undefined ? [] : `--${name}=${value}`)),
        ...must_pass.map((id) => `--must-pass=${id}`),
      ];
      const options = { cwd, env: forge.env, signal, outputLimit: Number.MAX_SAFE_INTEGER };
      const { stdout, stderr } = await runProcess([...program, "verify", "--json", ...flags], options);
      if (!stdout.trim()) throw new Error(stderr.trim());
      return stdout.trim();
    },
  });
}
