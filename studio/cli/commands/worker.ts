import { UsageError } from "forge-agent";
import { explainMissingTemporal } from "#shared";
import { type Call, countOption, textOption } from "../call.js";
import { isInstalled } from "../installed.js";

const PROGRAMS = {
  custom: "sh",
  typescript: "node",
  python: "python3",
  go: "go",
  rust: "cargo",
  java: "javac",
  cpp: "cmake",
};

export async function run(call: Call): Promise<void> {
  const address = textOption(call, "temporal");
  if (!address) throw new UsageError("Pass the server's address: forge worker --temporal HOST:PORT.");
  const isHere = async ([name, program]: [string, string]) => ((await isInstalled(program)) ? [name] : []);
  const toolchains =
    textOption(call, "toolchains")?.split(",") ?? (await Promise.all(Object.entries(PROGRAMS).map(isHere))).flat();
  const { serve } = await import("../../remote/serve.js").catch(explainMissingTemporal);
  await serve(call, {
    address,
    toolchains,
    namespace: textOption(call, "namespace") ?? "default",
    taskQueue: textOption(call, "taskQueue") ?? "forge",
    concurrency: countOption(call, "concurrency") || 1,
  });
}
