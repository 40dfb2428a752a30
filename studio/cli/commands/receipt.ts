import { type Finding, type Receipt, Repository, UsageError } from "forge-agent";
import { Consent, findPermissionsIn } from "#internal";
import {
  EPICS_VIEW,
  FETCHED_NOTES,
  fetchReceipts,
  messageOf,
  NOTES_REF,
  readLandedEpics,
  readReceipt,
  unwaived,
  verdictOf,
} from "#kernel";
import { builtins } from "../../../plugins/builtins.js";
import type { Call } from "../call.js";
import { consentOptions } from "../consent.js";
import { verify } from "../proof.js";
import { createReporter } from "../reports/index.js";

/** The required steps that release 0.1.0 didn't have. */
const LATER_STEPS = ["proof-execution", "proof-pseudo-tested", "proof-references", "proof-lock-files"];

export async function run(call: Call): Promise<number> {
  const [rev = ""] = call.args;
  const report = createReporter(call);
  const repository = await Repository.open(call.cwd);
  const commit = await repository.resolve(rev).catch(() => findLandedCommit(call, repository, rev));
  const stored = await findReceipt(repository, commit).catch((error: unknown) => {
    throw new UsageError(`The note on ${rev} under ${NOTES_REF} is not a receipt: ${messageOf(error).slice(0, 300)}`);
  });
  if (!stored)
    throw new UsageError(
      `${rev} has no receipt under ${NOTES_REF}, here or at origin. Push the notes from where it landed, or prove it with \`forge verify --base ${rev}^ --head ${rev}\`.`,
    );
  if (call.options.check) return report(await proveAgain(call, repository, commit, stored));
  report(stored);
  return 0;
}

/** Finds the commit that an epic landed as, on any branch. */
async function findLandedCommit(call: Call, repository: Repository, epic: string): Promise<string> {
  const landed = (await readLandedEpics(repository, await repository.resolve("HEAD"))).get(epic);
  if (landed) return landed;
  const { forge, backlog } = await call.open();
  const row = forge.view(EPICS_VIEW).get(epic);
  if (row?.state === "done" && row.outcome?.commit) return row.outcome.commit;
  throw new UsageError(
    row || backlog().some(({ id }) => id === epic)
      ? `${epic} is ${row?.state ?? "queued"}, and gets its receipt when it lands. See \`forge ${row ? `logs ${epic}` : "status"}\`.`
      : `${epic} is not a commit or an epic in ${repository.root}. Check the name, or fetch it first.`,
  );
}

/** Git doesn't clone notes, so they are fetched when first missed. */
async function findReceipt(repository: Repository, commit: string): Promise<Receipt | undefined> {
  const own = await readReceipt(repository, commit);
  if (own) return own;
  await fetchReceipts(repository);
  return readReceipt(repository, commit, FETCHED_NOTES);
}

/** A commit that landed before a step existed was never asked to pass it, so what that step finds is a note. */
function withoutLaterDemands(findings: Finding[], { steps = [] }: Receipt): Finding[] {
  const isLater = ({ check }: Finding) => LATER_STEPS.includes(check) && !steps.includes(check);
  return findings.map((one) => (isLater(one) ? { ...one, severity: "note" } : one));
}

/** Anyone can write a note, so its verdict is ignored. Only its demands and commands are used, and those are shown. */
async function proveAgain(call: Call, repository: Repository, commit: string, stored: Receipt): Promise<Receipt> {
  const matchesCommit =
    stored.tree === (await repository.read.resolveTree(commit)) &&
    (await repository.read.isAncestor(stored.base, commit));
  const base = matchesCommit ? stored.base : await repository.resolve(`${commit}^`);
  const parts = stored.parts.map(({ path, language, overridden }) => ({ path, language, commands: overridden }));
  const commands = parts.flatMap((part) => Object.values(part.commands));
  const proofCall = commands.length > 0 ? { ...call, cwd: repository.root } : call;
  const overrides = commands.length > 0 ? { project: { parts } } : {};
  // A command can open a path in the sandbox by naming it, and these are the note's, not the user's.
  const permissions = findPermissionsIn(overrides, builtins, repository.root).filter(({ files }) => !files);
  await new Consent(repository, consentOptions(call, base)).require(permissions, repository.root);
  const receipt = await verify(
    proofCall,
    repository,
    { epic: stored.epic, base, head: commit, demands: stored, waivers: stored.waivers },
    overrides,
  );
  const findings = withoutLaterDemands(receipt.findings, stored);
  const added: Finding[] = [];
  if (!matchesCommit)
    added.push({
      check: "receipt",
      code: "receipt_mismatch",
      severity: "fail",
      message: "The stored receipt is for a different tree or base than this commit's. Don't trust it.",
    });
  if (commands.length > 0)
    added.push({
      check: "receipt",
      code: "commands_from_receipt",
      severity: "note",
      message: `Ran the commands that the receipt records: ${commands.join("; ")}`,
    });
  return {
    ...receipt,
    epic: stored.epic,
    verdict: verdictOf(matchesCommit ? unwaived(findings, receipt.waivers) : added),
    findings: [...added, ...findings],
  };
}
