import { readReceipt, type Session } from "forge-agent";
import { type EpicSummary, readOverview } from "../../overview.js";
import type { Call } from "../call.js";
import { OUTCOME_STYLES } from "../format-event.js";
import { asLine, asText, colorize, table } from "../terminal.js";

/** A long history shows only its latest landed epics. `--json` has them all. */
const LANDED_SHOWN = 20;

export async function run(call: Call): Promise<number> {
  const session = await call.open();
  const overview = await readOverview(session);
  const { target, engine, epics } = overview;
  const hidden = new Set(
    epics
      .filter(({ state }) => state === "done")
      .sort((a, b) => (b.since ?? "").localeCompare(a.since ?? ""))
      .slice(LANDED_SHOWN),
  );
  const rows = epics
    .filter((epic) => !hidden.has(epic))
    .map((epic) => {
      const { id, state, kind, title } = epic;
      const detail = asLine(stateDetail(epic, target) ?? "");
      const label = state === "unverified" ? "landed, unverified" : state;
      return [id, `${colorize(kind ? OUTCOME_STYLES[kind] : "cyan", label)}${detail && ` (${detail})`}`, asLine(title)];
    });
  const advice = epics
    .filter(({ state, advice }) => state !== "done" && advice)
    .map(({ id, cause, message, branch, advice }) =>
      asText(`${id} (${cause}): ${message}\n${branch ? `  Branch: ${branch}\n` : ""}  Next: ${advice}`),
    );
  const data: Record<string, unknown> = { ...overview };
  const sections = [
    asLine(`Target ${target}. ${engine ? `An engine is running (process ${engine}).` : "No engine is running."}`),
    rows.length > 0
      ? table([["EPIC", "STATE", "TITLE"], ...rows])
      : "There are no epics. Add one with `forge backlog add TITLE`.",
    hidden.size > 0 ? `And ${hidden.size} more that are done.` : "",
    ...advice,
  ];
  // These two sections are the output of the plugin commands with the same names.
  for (const name of ["costs", "diagnostics"].filter((flag) => call.options[flag])) {
    const print = (reported: unknown, text: string) => {
      data[name] = reported;
      sections.push(asText(text));
    };
    await session.commands.find((command) => command.name === name)?.run({ ...call, args: [], options: {}, print });
  }
  const faults = call.options.deep ? await auditLandings(session, target, epics) : undefined;
  if (faults)
    sections.push(
      faults.length > 0
        ? asText(faults.join("\n"))
        : "Every landed epic is on the target branch, and has a matching receipt.",
    );
  call.printStyled({ ...data, faults }, sections.filter(Boolean).join("\n\n"));
  return 0;
}

function stateDetail({ state, stage, commit, request, blocked_by }: EpicSummary, target: string): string | undefined {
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
