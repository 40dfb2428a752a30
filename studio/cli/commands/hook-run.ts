import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { type Receipt, Repository } from "forge-agent";
import { cacheFolderOf, digest, readReceipt } from "#kernel";
import { readJsonFile } from "#kit";
import { snapshotCheckout } from "#shared";
import type { Call } from "../call.js";
import { findDefaultBase, verify } from "../proof.js";
import { formatReceipt } from "../reports/text.js";
import { parseHookTool } from "./hook-install.js";

/** The exit code with which a Stop hook sends Claude Code back to work. */
const KEEP_WORKING = 2;

export async function run(call: Call): Promise<number> {
  const tool = parseHookTool(call);
  // Forge proves its own workers' changes itself.
  if (process.env.FORGE_EPIC) return 0;
  const input = await text(process.stdin);
  const repository = await Repository.open(call.cwd);
  return tool === "git"
    ? beforePush(call, repository, input)
    : beforeStop(call, repository, JSON.parse(input.trim() || "{}"));
}

/** An agent reads the Stop hook's report, so it gets the instructions that a worker would. */
const withFixes = (receipt: Receipt): Receipt => ({
  ...receipt,
  findings: receipt.findings.map((one) => (one.fix ? { ...one, message: `${one.message} ${one.fix}` } : one)),
});

type HookInput = { hook_event_name?: string; session_id?: string; stop_hook_active?: boolean };
/** Saved for each Claude Code session: the commit it started on, and the last trees that failed and passed. */
type HookState = { start?: string; refused?: string; passed?: string };

async function beforeStop(call: Call, repository: Repository, input: HookInput): Promise<number> {
  const file = join(cacheFolderOf(repository.gitDir), "hooks", digest(input.session_id ?? ""));
  const known = (await readJsonFile<HookState>(file)) ?? {};
  const remember = async (update: HookState) => {
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, JSON.stringify({ ...known, ...update }));
  };
  const head = await repository.read.resolveCommit("HEAD");
  if (!head) return 0;
  if (input.hook_event_name === "SessionStart") {
    await remember({ start: known.start ?? head });
    return 0;
  }

  const forkPoint = await findDefaultBase(repository, head);
  // Commits that the agent made on the default branch are part of its change.
  const base =
    forkPoint === head && known.start && (await repository.read.isAncestor(known.start, head))
      ? known.start
      : forkPoint;
  const tree = await repository.edit(
    await snapshotCheckout(repository),
    {},
    { from: base, paths: [".claude/settings.json"] },
  );
  if (tree === (await repository.read.resolveTree(base)) || tree === known.passed) return 0;
  // If the agent has seen the findings and changed nothing since, let it stop, and tell the user.
  if (input.stop_hook_active && (known.refused ?? tree) === tree) {
    process.stdout.write(
      `${JSON.stringify({ systemMessage: "Forge: this change is not proven. Run `forge verify` to see why." })}\n`,
    );
    return 0;
  }
  const receipt = await verify(call, repository, { base, head: null, tree });
  // Files left behind by a test run are not a change.
  const mayStop = receipt.verdict === "pass" || receipt.findings.some(({ code }) => code === "empty_diff");
  await remember(mayStop ? { passed: tree } : { refused: tree });
  if (mayStop) return 0;
  process.stderr.write(
    `${formatReceipt(withFixes(receipt))}\n\nThis is not done. Fix the findings above, or tell the user what blocks you.\n`,
  );
  return KEEP_WORKING;
}

async function beforePush(call: Call, repository: Repository, input: string): Promise<number> {
  for (const line of input.split("\n")) {
    const [, pushed = "", remoteRef = "", remoteTip = ""] = line.trim().split(" ");
    const head = remoteRef.startsWith("refs/heads/") ? await repository.read.resolveCommit(pushed) : undefined;
    if (!head) continue;
    const base = await findPushBase(repository, head, remoteTip);
    if (!base || (await repository.read.resolveTree(base)) === (await repository.read.resolveTree(head))) continue;
    // Test changes that were allowed when Forge landed them stay allowed.
    const receipts = await readReceiptsBetween(repository, base, head);
    const demands = { changes_tests: receipts.flatMap((one) => one.changes_tests) };
    const waivers = receipts.flatMap((one) => one.waivers);
    const receipt = await verify(call, repository, { base, head, demands, waivers });
    if (receipt.verdict === "pass") continue;
    process.stderr.write(
      `${formatReceipt(receipt)}\n\nForge stopped the push to ${remoteRef}. Fix the findings above. If the decision is yours, you can skip this check with --no-verify.\n`,
    );
    return 1;
  }
  return 0;
}

/** Finds the latest ancestor of `head` that a remote already has. */
async function findPushBase(repository: Repository, head: string, remoteTip: string): Promise<string | undefined> {
  const unpushed = await repository.git(["rev-list", "--reverse", "--first-parent", head, "--not", "--remotes"]);
  const [oldest] = unpushed.split("\n");
  const pushed =
    (await repository.gitOrUndefined(["merge-base", remoteTip, head])) ??
    (oldest ? await repository.read.resolveCommit(`${oldest}^`) : head);
  if (pushed !== undefined) return pushed;
  // With nothing at the remote yet, the change is what the branch adds, or else its last commit.
  const forkPoint = await findDefaultBase(repository, head);
  return forkPoint === head ? repository.read.resolveCommit(`${head}^`) : forkPoint;
}

async function readReceiptsBetween(repository: Repository, base: string, head: string) {
  const listed = await repository.git(["rev-list", "--grep=^Forge-", `${base}..${head}`]);
  const commits = listed.split("\n").filter(Boolean);
  const receipts = await Promise.all(commits.map((commit) => readReceipt(repository, commit)));
  return receipts.filter((receipt) => receipt !== undefined);
}
