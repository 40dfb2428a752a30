import type { Session } from "#internal";
import { readReceipt } from "#kernel";
import { type EpicSummary, type Overview, readOverview } from "../../overview.js";
import type { Call } from "../call.js";
import { OUTCOME_STYLES } from "../format-event.js";
import { colorize, sanitizeLine, sanitizeText, table } from "../terminal.js";

/** A long history shows only its latest landed epics. `--json` has them all. */
const LANDED_SHOWN = 20;

export async function run(call: Call): Promise<number> {
  const session = await call.open();
  const overview = await readOverview(session);
  const data: Record<string, unknown> = { ...overview };
  const sections = formatOverview(overview);
  // These two sections are the output of the plugin commands with the same names.
  for (const name of ["costs", "diagnostics"].filter((flag) => call.options[flag])) {
    const print = (reported: unknown, text: string) => {
      data[name] = reported;
      sections.push(sanitizeText(text));
    };
    await session.commands.find((command) => command.name === name)?.run({ ...call, args: [], options: {}, print });
  }
  if (call.options.deep) {
    const faults = await auditLandings(session, overview.target, overview.epics);
    data.faults = faults;
    sections.push(
      sanitizeText(faults.join("\n")) || "Every landed epic is on the target branch, and has a matching receipt.",
    );
  }
  call.printStyled(data, sections.filter(Boolean).join("\n\n"));
  return 0;
}

function formatOverview({ target, engine, epics }: Overview): string[] {
  const landed = epics
    .filter(({ state }) => state === "done")
    .sort((a, b) => (b.since ?? "").localeCompare(a.since ?? ""));
  const hidden = new Set(landed.slice(LANDED_SHOWN));
  const rows = epics.filter((epic) => !hidden.has(epic)).map((epic) => toRow(epic, target));
  return [
    sanitizeLine(`Target ${target}. ${engine ? `An engine is running (process ${engine}).` : "No engine is running."}`),
    rows.length > 0
      ? table([["EPIC", "STATE", "TITLE"], ...rows])
      : "There are no epics. Add one with `forge backlog add TITLE`.",
    hidden.size > 0 ? `And ${hidden.size} more that are done.` : "",
    ...epics.filter(({ state, advice }) => state !== "done" && state !== "removed" && advice).map(formatAdvice),
  ];
}

function toRow(epic: EpicSummary, target: string): string[] {
  const { id, state, kind, title } = epic;
  const label = colorize(kind ? OUTCOME_STYLES[kind] : "cyan", state === "unverified" ? "landed, unverified" : state);
  const detail = sanitizeLine(stateDetail(epic, target) ?? "");
  return [id, detail ? `${label} (${detail})` : label, sanitizeLine(title)];
}

function formatAdvice({ id, cause, message, branch, advice }: EpicSummary): string {
  const lines = [`${id} (${cause}): ${message}`, branch && `  Branch: ${branch}`, `  Next: ${advice}`];
  return sanitizeText(lines.filter(Boolean).join("\n"));
}

function stateDetail(epic: EpicSummary, target: string): string | undefined {
  const { state, stage, commit, request, blocked_by } = epic;
  if (epic.branch_changed) return "its branch was changed";
  if (state === "absent") return `not on ${target}`;
  if (state === "done" || state === "unverified") return commit?.slice(0, 10);
  return state === "queued" && blocked_by.length > 0 ? `after ${blocked_by.join(", ")}` : (stage ?? request);
}

/** Lists the landed epics whose commit or receipt git no longer has. */
async function auditLandings(
  { forge: { repository } }: Session,
  target: string,
  epics: readonly EpicSummary[],
): Promise<string[]> {
  const tip = await repository.resolve(target);
  const faults: string[] = [];
  for (const { id, commit = "" } of epics.filter(({ state }) => state === "done" || state === "absent")) {
    const receipt = await readReceipt(repository, commit).catch(() => undefined);
    if (!(await repository.read.isAncestor(commit, tip)))
      faults.push(`${id} landed as ${commit.slice(0, 10)}, which is no longer on ${target}.`);
    else if (receipt?.tree !== (await repository.read.resolveTree(commit)))
      faults.push(
        `${id} has no matching receipt in this clone. Run \`forge receipt ${id}\` to look for one at origin.`,
      );
  }
  return faults;
}
