import { resolve } from "node:path";
import { type ProofRequest, type Receipt, type Repository, UsageError } from "forge-agent";
import { namedIsolation, withConfigOf } from "./at-base.js";
import { type Call, overridesOf, textOption } from "./call.js";

/** The proof under the base's config. It isolates only where `docker` or `os` is named. */
export function verify(
  call: Call,
  repository: Repository,
  request: Omit<ProofRequest, "signal">,
  overrides: object = {},
): Promise<Receipt> {
  const config = textOption(call, "config");
  const options = {
    configFile: config && resolve(call.cwd, config),
    overrides: { ...overridesOf(call), ...overrides },
  };
  return withConfigOf(call, repository, request.base, options, ({ forge }) => {
    const demands = { ...request.demands, mutate: request.demands?.mutate || forge.config.quality_gates.mutate };
    return forge.prove({ ...request, demands, isolation: namedIsolation(forge.config), signal: call.signal });
  });
}

/** The latest point at which `head` left the default branch, here or at `origin`. */
export async function defaultBase(repository: Repository, head: string): Promise<string> {
  const remote = (await repository.ask(["symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"]))?.replace(
    "refs/remotes/origin/",
    "",
  );
  const configured = await repository.ask(["config", "init.defaultBranch"]);
  const current = await repository.ask(["symbolic-ref", "--quiet", "--short", "HEAD"]);
  for (const name of [remote, "main", "master", configured, "trunk", "develop"]) {
    const tips = await Promise.all(
      [`refs/heads/${name}`, `refs/remotes/origin/${name}`].map((ref) => repository.read.commitOf(ref)),
    );
    const [local, origin] = tips;
    if (!name || !(local ?? origin)) continue;
    // On the default branch itself, the change is what hasn't been pushed.
    const against = name === current && origin ? [origin] : tips.filter((tip) => tip !== undefined);
    const base = await repository.ask(["merge-base", head, ...against]);
    if (base) return base;
    throw new UsageError(
      `This history shares no commit with ${name}. Fetch more of it (git fetch --unshallow), or name --base.`,
    );
  }
  return head;
}
