import { EPICS_VIEW, EpicStopped, landedEpics, REVERT_TRAILER, readChange, UsageError } from "forge-agent";
import { fastForward } from "forge-agent/kit";
import { namedIsolation } from "../at-base.js";
import type { Call } from "../call.js";
import { EXIT_CODES } from "../reports/index.js";
import { receiptText } from "../reports/text.js";

/** The epic's own tests go with it; whatever else the undoing breaks stops it. The epic is then shelved. */
export async function run(call: Call): Promise<number> {
  const [epic = ""] = call.args;
  const session = await call.open();
  const { forge } = session;
  const { repository } = forge;
  const target = await session.target();
  const base = await repository.resolve(`refs/heads/${target}`);
  const row = forge.view(EPICS_VIEW).get(epic);
  const landed =
    (await landedEpics(repository, base)).get(epic) ?? (row?.state === "done" ? row.outcome?.commit : undefined);
  if (!landed || !(await repository.read.isAncestor(landed, base)))
    throw new UsageError(`${epic} is not on ${target}, so there is nothing to revert. See \`forge status\`.`);
  const before = await repository.resolve(`${landed}^`);
  const { tree, conflicts } = await repository.combine(landed, before, base);
  if (conflicts.length > 0) {
    call.print(
      { epic, reverted: false, conflicts },
      `Later commits changed the same lines in ${conflicts.join(", ")}. Nothing was changed: use \`git revert ${landed.slice(0, 10)}\`.`,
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
  const proof = await forge.prove({
    base,
    head: commit,
    demands: { kind: "chore", changes_tests },
    whole: false,
    isolation: namedIsolation(forge.config),
    signal: call.signal,
  });
  if (proof.verdict === "fail" || proof.verdict === "unknown") {
    call.show(
      { epic, reverted: false, receipt: proof },
      `${receiptText(proof)}\n\nNothing was changed. To revert it anyway: git revert ${landed.slice(0, 10)}`,
    );
    return EXIT_CODES[proof.verdict];
  }
  await fastForward(repository, { target, base, commit }).catch((error: unknown) => {
    throw error instanceof EpicStopped ? new UsageError(`${error.message} ${error.stop.advice}`) : error;
  });
  const spec = row?.spec ?? session.backlog().find(({ id }) => id === epic);
  if (spec) session.request({ type: "epic_reverted", epic, spec, commit }, "cli");
  call.print(
    { epic, reverted: true, commit, receipt: proof },
    `Reverted ${epic} on ${target} as ${commit.slice(0, 10)}. It is shelved: \`forge requeue ${epic}\` builds it again.`,
  );
  return 0;
}
