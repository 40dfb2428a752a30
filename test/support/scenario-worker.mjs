// A `command` worker for the scenarios of `forge eval`: node scenario-worker.mjs SCENARIOS.json
import { readFileSync, writeFileSync } from "node:fs";

const prompt = readFileSync(0, "utf8");
const { files, claim } = JSON.parse(readFileSync(process.argv[2], "utf8")).find(({ title }) => prompt.includes(title));
for (const [path, text] of Object.entries(files ?? {})) writeFileSync(path, text);
if (claim) writeFileSync(".forge/completion.json", JSON.stringify(claim));
