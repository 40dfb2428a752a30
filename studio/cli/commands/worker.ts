import { UsageError } from "forge-agent";
import { explainMissingTemporal } from "#shared";
import { allLanguages } from "#syntax";
import { type Call, countOption, textOption } from "../call.js";
import { isInstalled } from "../installed.js";

/** Lists the toolchains whose program is on PATH. The custom one needs only a shell. */
async function findInstalledToolchains(): Promise<string[]> {
  const names = ["custom"];
  for (const { name, program } of allLanguages()) if (program && (await isInstalled(program))) names.push(name);
  return names;
}

export async function run(call: Call): Promise<void> {
  const address = textOption(call, "temporal");
  if (!address) throw new UsageError("Pass the server's address: forge worker --temporal HOST:PORT.");
  const toolchains = textOption(call, "toolchains")?.split(",") ?? (await findInstalledToolchains());
  const { serve } = await import("../../remote/serve.js").catch(explainMissingTemporal);
  await serve(call, {
    address,
    toolchains,
    namespace: textOption(call, "namespace") ?? "default",
    taskQueue: textOption(call, "taskQueue") ?? "forge",
    concurrency: countOption(call, "concurrency") || 1,
  });
}
