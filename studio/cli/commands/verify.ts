import { existsSync } from "node:fs";
import { relative, resolve } from "node:path";
import { Claim, Repository, readDocument, snapshotCheckout, UsageError, validate } from "forge-agent";
import { unreadConfig } from "../at-base.js";
import { type Call, demandsOf, textOption } from "../call.js";
import { defaultBase, verify } from "../proof.js";
import { reporterFor } from "../reports/index.js";

export async function run(call: Call): Promise<number> {
  const report = reporterFor(call);
  const demands = { ...demandsOf(call), mutate: call.options.mutate === true };
  const repository = await Repository.open(call.cwd);
  const [headName, baseName, claimFile] = ["head", "base", "claim"].map((name) => textOption(call, name));
  const claimPath = claimFile === undefined ? undefined : resolve(call.cwd, claimFile);
  if (claimPath && !existsSync(claimPath))
    throw new UsageError(`--claim: ${claimPath} doesn't exist. Name a completion.json.`);
  const claim = claimPath ? validate(readDocument(claimPath), Claim) : undefined;
  const head = await repository.resolve(headName ?? "HEAD");
  const base = baseName === undefined ? await defaultBase(repository, head) : await repository.resolve(baseName);
  let tree = headName === undefined ? await snapshotCheckout(repository) : undefined;
  // The claim is about the change, and no part of it.
  if (tree && claimPath)
    tree = await repository.edit(tree, {}, { from: head, paths: [relative(repository.root, claimPath)] });

  if (process.stderr.isTTY) call.tell(`Proving ${headName ?? "your files"} against ${base.slice(0, 10)}…`);
  const receipt = await verify(call, repository, { base, head: tree ? null : head, tree, demands, claim });
  const exitCode = report(receipt);
  const unread = exitCode !== 0 && !call.options.config && (await unreadConfig(call, repository, base));
  if (unread)
    call.tell(
      `\nYour ${unread} was not used: a change is judged by its base's config. To use yours, pass --config ${unread}.`,
    );
  return exitCode;
}
