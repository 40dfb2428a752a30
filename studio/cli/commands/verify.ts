import { existsSync } from "node:fs";
import { relative, resolve } from "node:path";
import {
  Claim,
  Kind,
  type ProofRequest,
  type Receipt,
  Repository,
  readDocument,
  snapshotCheckout,
  UsageError,
  validate,
} from "forge-agent";
import { receiptMarkdown } from "forge-agent/kit";
import { namedIsolation, withConfigOf } from "../at-base.js";
import { type Call, choiceOption, listOption, textOption } from "../call.js";
import { receiptSarif } from "../reports/sarif.js";
import { EXIT_CODES, receiptText } from "../reports/text.js";

export const FORMATS = ["text", "json", "markdown", "sarif"] as const;

export async function run(call: Call): Promise<number> {
  choiceOption(call, "format", FORMATS);
  const repository = await Repository.open(call.cwd);
  const [headName, baseName, claimFile] = ["head", "base", "claim"].map((name) => textOption(call, name));
  const claimPath = claimFile === undefined ? undefined : resolve(call.cwd, claimFile);
  if (claimPath && !existsSync(claimPath))
    throw new UsageError(`--claim: ${claimPath} doesn't exist. Name a completion.json.`);
  const claim = claimPath ? validate(readDocument(claimPath), Claim) : undefined;
  const kind = choiceOption(call, "kind", Kind.options);
  const head = await repository.resolve(headName ?? "HEAD");
  const base = baseName === undefined ? await defaultBase(repository, head) : await repository.resolve(baseName);
  let tree = headName === undefined ? await snapshotCheckout(repository) : undefined;
  // The claim is about the change, and no part of it.
  if (tree && claimPath)
    tree = await repository.edit(tree, {}, { from: head, paths: [relative(repository.root, claimPath)] });
  const demands = {
    kind,
    must_pass: listOption(call, "mustPass"),
    changes_tests: listOption(call, "changesTests"),
    mutate: call.options.mutate === true,
  };
  return report(call, await verify(call, repository, { base, head: tree ? null : head, tree, demands, claim }));
}

/** The proof under the base's config. It isolates only where `docker` or `os` is named. */
export function verify(
  call: Call,
  repository: Repository,
  request: Omit<ProofRequest, "signal">,
  overrides: object = {},
): Promise<Receipt> {
  const config = textOption(call, "config");
  const flags = { isolation: textOption(call, "isolation"), profile: textOption(call, "profile") };
  const given = Object.fromEntries(Object.entries(flags).filter(([, value]) => value !== undefined));
  const options = { configFile: config && resolve(call.cwd, config), overrides: { ...given, ...overrides } };
  return withConfigOf(call, repository, request.base, options, ({ forge }) => {
    const { quality_gates } = forge.config;
    const demands = { ...request.demands, mutate: request.demands?.mutate || quality_gates.mutate };
    return forge.prove({
      ...request,
      demands,
      isolation: namedIsolation(forge.config),
      signal: call.signal,
    });
  });
}

export function report(call: Call, receipt: Receipt): number {
  const format = choiceOption(call, "format", FORMATS) ?? "text";
  const render = {
    text: receiptText,
    markdown: receiptMarkdown,
    json: JSON.stringify,
    sarif: (one: Receipt) => JSON.stringify(receiptSarif(one)),
  };
  call.show(format === "sarif" ? receiptSarif(receipt) : receipt, render[format](receipt));
  return EXIT_CODES[receipt.verdict];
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
