import { existsSync, mkdirSync, readdirSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { UsageError } from "forge-agent";
import { FORGE_FOLDER } from "#kit";
import { scaffold } from "../../plugin-manager/scaffold.js";
import type { Call } from "../call.js";

const PACKAGE_NAME = /^(@[a-z0-9][a-z0-9._-]*\/)?[a-z0-9][a-z0-9._-]{0,200}$/;

export async function run(call: Call): Promise<void> {
  const [name = ""] = call.args;
  if (!PACKAGE_NAME.test(name))
    throw new UsageError(
      `"${name}" is not a valid plugin name. Use lowercase letters, digits and dashes, as in no-todo.`,
    );
  if (!existsSync(call.cwd)) throw new UsageError(`${call.cwd} doesn't exist. Pass an existing folder.`);
  const folder = join(call.cwd, basename(name));
  if (existsSync(folder) && (!statSync(folder).isDirectory() || readdirSync(folder).length > 0))
    throw new UsageError(`${folder} already exists. Choose another name, or move it.`);

  const files = scaffold(name, `file:${FORGE_FOLDER}`);
  mkdirSync(join(folder, "node_modules"), { recursive: true });
  for (const [path, text] of Object.entries(files)) writeFileSync(join(folder, path), text);
  // What `npm install` would do, so that the test runs at once.
  symlinkSync(FORGE_FOLDER, join(folder, "node_modules/forge-agent"), "dir");
  call.print(
    { name, folder, files: Object.keys(files) },
    `Created ${folder}.\nRun its test there with \`npm test\`, and use it with \`forge plugin add ./${basename(name)}\`.`,
  );
}
