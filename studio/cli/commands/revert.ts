import { EpicStopped, type Forge, isEvent, UsageError } from "forge-agent";
import { FETCHED_NOTES, REVERT_TRAILER, readChange, readReceipt } from "#kernel";
import { fastForward } from "#shared";
import { readEpicState } from "../../overview.js";
import { type Call, configOverrides } from "../call.js";
import { EXIT_CODES } from "../reports/index.js";
import { formatReceipt } from "../reports/text.js";
import { requireSandbox } from "../sandbox.js";

/** Finds the commit that holds only this epic's work. A squash or a rebase may have replaced it on the target. */
async function findEpicCommit(
  { journal, repository }: Forge,
  epic: string,
  landedIn: string,
): Promise<string | undefined> {
  const offered = [...journal.events({ epic })].findLast((event) => isEvent(event, "merge_started"))?.receipt;
  if (offered?.head) return repository.read.resolveCommit(offered.head);
  const receipt = (await readReceipt(repository, landedIn)) ?? (await readReceipt(repository, landedIn, FETCHED_NOTES));
  const isOwn =
    receipt?.epic === epic && !receipt.remade && receipt.base === (await repository.resolve(`${landedIn}^`));
  return isOwn ? landedIn : undefined;
}

/** Reverts an epic and shelves it. Its own tests may be removed, but any other failure stops the revert. */
export async function run(call: Call): Promise<number> {
  const [epic = ""] = call.args;
  const session = await call.open({ overrides: configOverrides(call) });
  const { forge } = session;
  const { repository } = forge;
  const target = await session.target();
  const base = await repository.resolve(`refs/heads/${target}`);
  const { state, spec, commit: landedIn = "" } = await readEpicState(session, epic);
  if (state !== "done" && state !== "unverified")
    throw new UsageError(`${epic} is not on ${target}, so there is nothing to revert. See \`forge status\`.`);
  const landed = await findEpicCommit(forge, epic, landedIn);
  if (!landed)
    throw new UsageError(
      `${epic} landed as part of ${landedIn.slice(0, 10)}, which may hold other work, and this clone doesn't have the epic's own commit. Nothing was changed. Undo it by hand.`,
    );
  const before = await repository.resolve(`${landed}^`);
  const { tree, conflicts } = await repository.combine(landed, before, base);
  if (conflicts.length > 0) {
    call.print(
      { epic, reverted: false, conflicts },
      `Later commits changed the same lines in ${conflicts.join(", ")}. Nothing was changed. To resolve the conflict yourself, run \`git revert ${landed.slice(0, 10)}\`.`,
    );
    return 1;
  }
  const subject = await repository.git(["log", "-1", "--no-show-signature", "--format=%s", landed]);
  const commit = await repository.commit(
    tree,
    [base],
    `Revert "${subject}"\n\nThis reverts commit ${landed}.\n\n${REVERT_TRAILER}: ${epic}\n`,
  );
  const changes_tests = (await readChange(repository, before, landed)).files.map(({ path }) =>
    path.replace(/[\\*?[\]{}()!]/g, "\\$&"),
  );
  await requireSandbox(forge);
  const proof = await forge.prove({
    base,
    head: commit,
    demands: { kind: "chore", changes_tests },
    whole: false,
    signal: call.signal,
  });
  if (proof.verdict === "fail" || proof.verdict === "unknown") {
    call.printStyled(
      { epic, reverted: false, receipt: proof },
      `${formatReceipt(proof)}\n\nNothing was changed. To revert it anyway: git revert ${landed.slice(0, 10)}`,
    );
    return EXIT_CODES[proof.verdict];
  }
  await fastForward(repository, { target, base, commit }).catch((error: unknown) => {
    throw error instanceof EpicStopped ? new UsageError(`${error.message} ${error.stop.advice}`) : error;
  });
  session.request({ type: "epic_reverted", epic, spec, commit }, "cli");
  call.print(
    { epic, reverted: true, commit, receipt: proof },
    `Reverted ${epic} on ${target} as ${commit.slice(0, 10)}. It is now shelved. To build it again, run \`forge requeue ${epic}\`.`,
  );
  return 0;
}
