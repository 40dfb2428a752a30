import { existsSync } from "node:fs";
import { relative, resolve } from "node:path";
import { Claim, Repository, UsageError } from "forge-agent";
import { readDocument, validate } from "#kernel";
import { snapshotCheckout } from "#shared";
import { findIgnoredConfig } from "../base-config.js";
import { type Call, demandOptions, textOption } from "../call.js";
import { findDefaultBase, verify } from "../proof.js";
import { createReporter } from "../reports/index.js";

export async function run(call: Call): Promise<number> {
  const report = createReporter(call);
  const demands = { ...demandOptions(call), mutate: call.options.mutate === true };
  const repository = await Repository.open(call.cwd);
  const [headName, baseName, claimFile] = ["head", "base", "claim"].map((name) => textOption(call, name));
  const claimPath = claimFile === undefined ? undefined : resolve(call.cwd, claimFile);
  if (claimPath && !existsSync(claimPath))
    throw new UsageError(`--claim: ${claimPath} doesn't exist. Pass the path of a completion.json.`);
  const claim = claimPath ? validate(readDocument(claimPath), Claim) : undefined;
  const head = await repository.resolve(headName ?? "HEAD");
  const base = baseName === undefined ? await findDefaultBase(repository, head) : await repository.resolve(baseName);
  let tree = headName === undefined ? await snapshotCheckout(repository) : undefined;
  // The claim file describes the change, so leave it out of the tree.
  if (tree && claimPath)
    tree = await repository.edit(tree, {}, { from: head, paths: [relative(repository.root, claimPath)] });

  if (process.stderr.isTTY) call.log(`Proving ${headName ?? "your files"} against ${base.slice(0, 10)}…`);
  const receipt = await verify(call, repository, { base, head: tree ? null : head, tree, demands, claim });
  const exitCode = report(receipt);
  const ignoredConfig = exitCode !== 0 && !call.options.config && (await findIgnoredConfig(call, repository, base));
  if (ignoredConfig)
    call.log(
      `\nYour ${ignoredConfig} was not used, because the proof reads the base commit's config. To use yours, pass --config ${ignoredConfig}.`,
    );
  return exitCode;
}
