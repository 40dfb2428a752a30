import { resolve } from "node:path";
import { Repository } from "forge-agent";
import type { OpenOptions } from "#internal";
import type { Permission } from "#kernel";
import { withConfigAt } from "../base-config.js";
import { type Call, configOverrides, textOption } from "../call.js";

/** Opens Forge and grants each request as it comes, since a plugin's settings are known only after it loads. */
export async function run(call: Call): Promise<void> {
  // With this variable set, nothing would be asked, so nothing would be saved.
  delete process.env.FORGE_ALLOW_CONFIG;
  const allowed: Permission[] = [];
  const base = textOption(call, "base");
  const config = textOption(call, "config");
  const options: Partial<OpenOptions> = {
    overrides: configOverrides(call),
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
    await withConfigAt(call, repository, await repository.resolve(base), options, async () => {});
  }
  call.print(
    { allowed: allowed.map(({ name, why, value }) => ({ name, why, value })) },
    allowed.length > 0 ? "Allowed. Forge asks again when any of it changes." : "The config asks for nothing more.",
  );
}
