import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { clip, type Plugin, UsageError } from "forge-agent";
import { readCompletion, workerVariables } from "./completion-file.js";

export default {
  name: "command",
  apiVersion: 1,
  description: "A worker that runs `worker_command` in the worktree, with the prompt on standard input.",
  apply(forge) {
    const { worker_runtime, worker_command } = forge.config;
    forge.onStart(() => {
      if (worker_runtime === "command" && !worker_command.trim())
        throw new UsageError("worker_runtime is command, and worker_command is empty. Set it in studio/config.yaml.");
    });
    forge.hooks.build.tapPromise("command", async (job, { signal }) => {
      const { attempt } = job;
      if (attempt.worker !== "command") return undefined;
      const promptFile = join(job.temp, "prompt.md");
      await writeFile(promptFile, attempt.prompt);
      const env = { ...workerVariables(attempt), FORGE_PROMPT_FILE: promptFile };
      const { exitCode, output } = await job.run(worker_command, { input: attempt.prompt, env, signal });
      forge.journal.blobs.putSync(`log/${attempt.epic.id}/${attempt.id}`, output);
      const claim = await readCompletion(job.root);
      if (claim !== undefined) return claim;
      if (exitCode === 0) return { status: "done" };
      throw new Error(`worker_command exited with ${exitCode ?? "a signal"}. ${clip(output.trim(), 1500)}`);
    });
  },
} satisfies Plugin;
