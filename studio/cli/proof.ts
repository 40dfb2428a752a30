import { resolve } from "node:path";
import { type Receipt, type Repository, UsageError } from "forge-agent";
import type { ProofRequest } from "#kernel";
import { readHeldOutFolder, storeHeldOut } from "#shared";
import { withConfigAt } from "./base-config.js";
import { type Call, configOverrides, textOption } from "./call.js";
import { findSandboxError, requireSandbox } from "./sandbox.js";

/** Runs the proof in the sandbox, with the base's config. Only the user's own working tree may run with no sandbox. */
export function verify(
  call: Call,
  repository: Repository,
  { heldOut, ...request }: Omit<ProofRequest, "signal"> & { heldOut?: string },
  overrides: object = {},
): Promise<Receipt> {
  const config = textOption(call, "config");
  const options = {
    configFile: config && resolve(call.cwd, config),
    overrides: { ...configOverrides(call), ...overrides },
  };
  return withConfigAt(call, repository, request.base, options, async ({ forge }) => {
    const demands = { ...request.demands, mutate: request.demands?.mutate || forge.config.quality_gates.mutate };
    if (heldOut) demands.held_out = await storeHeldOut(repository, { own: await readHeldOutFolder(forge, heldOut) });
    const proof = { ...request, demands, signal: call.signal };
    // The base's tests run too, so it must be part of the user's own history.
    const isUsersOwn = request.head === null && (await repository.read.isAncestor(request.base, "HEAD"));
    if (!(isUsersOwn && forge.config.isolation === "auto" && (await findSandboxError(forge)))) {
      await requireSandbox(forge);
      return forge.prove(proof);
    }
    call.log("No sandbox works here, so the tests of your working tree run with your rights. `forge doctor` says why.");
    const receipt = await forge.prove({ ...proof, isolation: "none" });
    const unisolated = { what: "isolation", why: "no sandbox works on this machine, so the tests ran without one" };
    return { ...receipt, not_checked: [...receipt.not_checked, unisolated] };
  });
}

/** Finds the merge base of `head` and the default branch, locally or at `origin`. */
export async function findDefaultBase(repository: Repository, head: string): Promise<string> {
  const remote = (await repository.gitOrUndefined(["symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"]))?.replace(
    "refs/remotes/origin/",
    "",
  );
  const configured = await repository.gitOrUndefined(["config", "init.defaultBranch"]);
  const current = await repository.gitOrUndefined(["symbolic-ref", "--quiet", "--short", "HEAD"]);
  for (const name of [remote, "main", "master", configured, "trunk", "develop"]) {
    const tips = await Promise.all(
      [`refs/heads/${name}`, `refs/remotes/origin/${name}`].map((ref) => repository.read.resolveCommit(ref)),
    );
    const [local, origin] = tips;
    if (!name || !(local ?? origin)) continue;
    // On the default branch itself, the change is what hasn't been pushed.
    const against = name === current && origin ? [origin] : tips.filter((tip) => tip !== undefined);
    const base = await repository.gitOrUndefined(["merge-base", head, ...against]);
    if (base) return base;
    throw new UsageError(
      `This history shares no commit with ${name}. Fetch more of it (git fetch --unshallow), or pass --base.`,
    );
  }
  return head;
}
