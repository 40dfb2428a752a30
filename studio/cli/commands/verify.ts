import { existsSync, realpathSync } from "node:fs";
import { relative, resolve } from "node:path";
import { Epic, Repository, readTree, UsageError } from "forge-agent";
import { readDocument, readTextFile, validate } from "#config";
import { Claim, type Kind } from "#kernel";
import { snapshotCheckout } from "#shared";
import { findIgnoredConfig } from "../base-config.js";
import { type Call, demandOptions, pathOption, textOption } from "../call.js";
import { findDefaultBase, verify } from "../proof.js";
import { createReporter } from "../reports/index.js";

export async function run(call: Call): Promise<number> {
  const report = createReporter(call);
  const demands = { ...demandOptions(call), mutate: call.options.mutate === true };
  const repository = await Repository.open(call.cwd);
  const [headName, baseName] = ["head", "base"].map((name) => textOption(call, name));
  const [claimPath, heldOut] = ["claim", "heldOut"].map((name) => pathOption(call, name));
  const { task, taskPath } = readTask(call, demands.kind);
  if (claimPath && !existsSync(claimPath))
    throw new UsageError(`--claim: ${claimPath} doesn't exist. Pass the path of a completion.json.`);
  const claim = claimPath ? validate(readDocument(claimPath), Claim) : undefined;
  const head = await repository.resolve(headName ?? "HEAD");
  const base = baseName === undefined ? await findDefaultBase(repository, head) : await repository.resolve(baseName);
  let tree = headName === undefined ? await snapshotCheckout(repository) : undefined;
  if (tree) tree = await leaveOut(repository, tree, head, [claimPath, taskPath, heldOut]);

  if (process.stderr.isTTY) call.log(`Proving ${headName ?? "your files"} against ${base.slice(0, 10)}…`);
  const receipt = await verify(call, repository, {
    base,
    head: tree ? null : head,
    tree,
    demands,
    claim,
    task,
    heldOut,
  });
  const exitCode = report(receipt);
  const ignoredConfig = exitCode !== 0 && !call.options.config && (await findIgnoredConfig(call, repository, base));
  if (ignoredConfig)
    call.log(
      `\nYour ${ignoredConfig} was not used, because the proof reads the base commit's config. To use yours, pass --config ${ignoredConfig}.`,
    );
  return exitCode;
}

/** Reads `--task`, which is a text or `@FILE`. */
function readTask(call: Call, kind?: Kind): { task?: Epic; taskPath?: string } {
  const given = textOption(call, "task");
  if (given === undefined) return {};
  const taskPath = given.startsWith("@") ? resolve(call.cwd, given.slice(1)) : undefined;
  const file = taskPath ? readTextFile(taskPath) : undefined;
  file?.requireUtf8();
  const description = (file?.text ?? given).trim();
  if (!description) throw new UsageError("--task is empty. Say what the change was meant to do.");
  return { task: Epic.parse({ id: "task", title: description.split("\n")[0], description, kind }), taskPath };
}

/** Removes from a tree the uncommitted files that only describe or judge the change. */
async function leaveOut(repository: Repository, tree: string, head: string, places: (string | undefined)[]) {
  const inside = places.flatMap((place) =>
    place && existsSync(place) ? relative(repository.root, realpathSync(place)) : [],
  );
  if (inside.length === 0) return tree;
  const { paths } = await readTree(repository, tree);
  const given = paths.filter((path) => inside.some((place) => path === place || path.startsWith(`${place}/`)));
  return repository.edit(tree, {}, { from: head, paths: given });
}
