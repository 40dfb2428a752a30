import { resolve } from "node:path";
import { type OpenOptions, type Permission, Repository } from "forge-agent";
import { withConfigOf } from "../at-base.js";
import { type Call, overridesOf, textOption } from "../call.js";

/** Opens Forge, and agrees to each request as it comes: a plugin's own settings are known only once it may load. */
export async function run(call: Call): Promise<void> {
  // It would allow everything, and leave nothing to remember.
  delete process.env.FORGE_ALLOW_CONFIG;
  const allowed: Permission[] = [];
  const [base, config] = [textOption(call, "base"), textOption(call, "config")];
  const options: Partial<OpenOptions> = {
    overrides: overridesOf(call),
    configFile: config && resolve(call.cwd, config),
    async confirm(request, permissions) {
      call.write(`${request}\n`);
      allowed.push(...permissions);
      return true;
    },
  };
  if (base === undefined) await call.open(options);
  else {
    const repository = await Repository.open(call.cwd);
    await withConfigOf(call, repository, await repository.resolve(base), options, async () => {});
  }
  call.print(
    { allowed: allowed.map(({ name, why, value }) => ({ name, why, value })) },
    allowed.length > 0 ? "Allowed. Forge asks again when any of it changes." : "The config asks for nothing more.",
  );
}
