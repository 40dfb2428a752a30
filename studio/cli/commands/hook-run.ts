import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { cacheFolderOf, digest, Repository, readReceipt, snapshotCheckout } from "forge-agent";
import { readRecord } from "forge-agent/kit";
import type { Call } from "../call.js";
import { defaultBase, verify } from "../proof.js";
import { receiptText } from "../reports/text.js";
import { toolOf } from "./hook-install.js";

/** The exit code with which a Stop hook sends Claude Code back to work. */
const KEEP_WORKING = 2;

export async function run(call: Call): Promise<number> {
  const tool = toolOf(call);
  // Forge proves its own workers' changes itself.
  if (process.env.FORGE_EPIC) return 0;
  const input = await text(process.stdin);
  const repository = await Repository.open(call.cwd);
  return tool === "git"
    ? beforePush(call, repository, input)
    : beforeStop(call, repository, JSON.parse(input.trim() || "{}"));
}

type HookInput = { hook_event_name?: string; session_id?: string; stop_hook_active?: boolean };

async function beforeStop(call: Call, repository: Repository, input: HookInput): Promise<number> {
  const file = join(cacheFolderOf(repository.gitDir), "hooks", digest(input.session_id ?? ""));
  const known = (await readRecord<{ start?: string; refused?: string; passed?: string }>(file)) ?? {};
  const remember = (more: typeof known) =>
    mkdir(dirname(file), { recursive: true }).then(() => writeFile(file, JSON.stringify({ ...known, ...more })));
  const head = await repository.read.resolveCommit("HEAD");
  if (!head) return 0;
  if (input.hook_event_name === "SessionStart") return remember({ start: known.start ?? head }).then(() => 0);

  const fork = await defaultBase(repository, head);
  // What the agent committed on the default branch counts as its change too.
  const base =
    fork === head && known.start && (await repository.read.isAncestor(known.start, head)) ? known.start : fork;
  const tree = await repository.edit(
    await snapshotCheckout(repository),
    {},
    { from: base, paths: [".claude/settings.json"] },
  );
  if (tree === (await repository.read.resolveTree(base)) || tree === known.passed) return 0;
  // An agent that was told, and changed nothing since, may stop and say that it is blocked. The user hears of it.
  if (input.stop_hook_active && (known.refused ?? tree) === tree) {
    process.stdout.write(
      `${JSON.stringify({ systemMessage: "Forge: this change is not proven. Run `forge verify` to see why." })}\n`,
    );
    return 0;
  }
  const receipt = await verify(call, repository, { base, head: null, tree });
  // An agent that only ran the tests has changed nothing, whatever they left behind.
  const mayStop = receipt.verdict === "pass" || receipt.findings.some(({ code }) => code === "empty_diff");
  await remember(mayStop ? { passed: tree } : { refused: tree });
  if (mayStop) return 0;
  process.stderr.write(
    `${receiptText(receipt)}\n\nThis is not done. Mend it, or tell the user plainly what blocks you.\n`,
  );
  return KEEP_WORKING;
}

async function beforePush(call: Call, repository: Repository, input: string): Promise<number> {
  for (const [, pushed = "", remoteRef = "", theirs = ""] of input.split("\n").map((line) => line.trim().split(" "))) {
    const head = remoteRef.startsWith("refs/heads/") ? await repository.read.resolveCommit(pushed) : undefined;
    if (!head) continue;
    const [oldest] = (
      await repository.git(["rev-list", "--reverse", "--first-parent", head, "--not", "--remotes"])
    ).split("\n");
    const known =
      (await repository.gitOrUndefined(["merge-base", theirs, head])) ??
      (oldest ? await repository.read.resolveCommit(`${oldest}^`) : head);
    // With nothing at the remote yet, the change is what the branch adds, or else its last commit.
    const fork = known ?? (await defaultBase(repository, head));
    const base = known ?? (fork === head ? await repository.read.resolveCommit(`${head}^`) : fork);
    if (!base || (await repository.read.resolveTree(base)) === (await repository.read.resolveTree(head))) continue;
    // What Forge landed was allowed its test changes then.
    const landed = (await repository.git(["rev-list", "--grep=^Forge-", `${base}..${head}`]))
      .split("\n")
      .filter(Boolean);
    const receipts = (await Promise.all(landed.map((commit) => readReceipt(repository, commit)))).filter(
      (one) => one !== undefined,
    );
    const demands = { changes_tests: receipts.flatMap((one) => one.changes_tests) };
    const receipt = await verify(call, repository, {
      base,
      head,
      demands,
      waivers: receipts.flatMap((one) => one.waivers),
    });
    if (receipt.verdict === "pass") continue;
    process.stderr.write(
      `${receiptText(receipt)}\n\nForge stopped the push to ${remoteRef}. Mend it; or, if you are the one to decide, push with --no-verify.\n`,
    );
    return 1;
  }
  return 0;
}
