import { relative } from "node:path";
import { UsageError } from "forge-agent";
import { addEpic } from "../../add-epic.js";
import { readOverview } from "../../overview.js";
import { type Call, demandOptions, pathOption, sizeLimitOptions, textOption } from "../call.js";
import { sanitizeLine, table } from "../terminal.js";

export async function add(call: Call): Promise<void> {
  const session = await call.open();
  const [title = ""] = call.args;
  const priority = textOption(call, "priority");
  if (priority !== undefined && !Number.isFinite(Number(priority)))
    throw new UsageError(`--priority takes a number, not "${priority}".`);
  const heldOut = pathOption(call, "heldOut");
  const epic = await addEpic(session, {
    id: textOption(call, "id"),
    title,
    description: textOption(call, "description"),
    ...demandOptions(call),
    held_out: heldOut && relative(session.forge.home, heldOut),
    ...sizeLimitOptions(call),
    depends_on: call.options.dependsOn as string[] | undefined,
    priority: priority === undefined ? undefined : Number(priority),
  });
  call.print(epic, `Added ${epic.id} to ${session.project.backlogFile}.`);
}

export async function list(call: Call): Promise<void> {
  const session = await call.open();
  const states = new Map((await readOverview(session)).epics.map(({ id, state }) => [id, state]));
  const epics = session.backlog().map((epic) => ({ ...epic, state: states.get(epic.id) ?? "queued" }));
  const rows = epics.map(({ id, state, kind, priority, title }) => [
    id,
    state,
    kind ?? "",
    `${priority}`,
    sanitizeLine(title),
  ]);
  call.print(
    { epics },
    rows.length > 0
      ? table([["EPIC", "STATE", "KIND", "PRIORITY", "TITLE"], ...rows])
      : "The backlog is empty. Add an epic with `forge backlog add TITLE`.",
  );
}
