import { basename, dirname, join, resolve } from "node:path";
import { type CommandCall, type Forge, StepFailed, UsageError } from "forge-agent";
import { FORGE_FOLDER } from "#kit";
import { isFolder, tryRealPath } from "../paths.js";
import { workerImage } from "./settings.js";

const SHIPPED = join(FORGE_FOLDER, "plugins/isolation/docker/Dockerfile");

export async function buildImage(forge: Forge, call: CommandCall): Promise<number> {
  const given = resolve(call.cwd, `${call.options.file ?? SHIPPED}`);
  const file = tryRealPath(given);
  if (!file || isFolder(file)) throw new UsageError(`${given} is not a file. Give --file a Dockerfile.`);
  const image = workerImage(forge.config);
  const dockerfile = basename(file);
  const { build } = await forge.use("docker");
  try {
    const options = { t: image, dockerfile, abortSignal: call.signal, onText: call.write };
    const id = await build({ context: dirname(file), src: [dockerfile] }, options);
    call.print({ image, id }, `Built ${image}. Use it with \`isolation: docker\` or \`worker_runtime: docker\`.`);
    return 0;
  } catch (error) {
    if (!(error instanceof StepFailed)) throw error;
    call.print({ image, error: error.message }, error.message);
    return 1;
  }
}
