// Work in a git worktree of its own, with another prompt and limits. Run it in a repository with a commit.
import { query } from "forge-agent/sdk";

const options = {
  sandbox: "notes",
  title: "Release notes",
  systemPrompt: "You write terse release notes.",
  reasoningEffort: "low",
  maxTurns: 10,
  disallowedTools: ["bash", "job"],
  stderr: (text) => process.stderr.write(text),
};

for await (const message of query({ prompt: "Write NOTES.md for this project.", options })) {
  if (message.type === "system") console.log(`Working in ${message.cwd}`);
  if (message.type === "result") console.log(message.result);
  if (message.type === "error") throw new Error(message.error);
}
