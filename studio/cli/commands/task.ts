import { EPICS_VIEW, Epic, Kind, landedEpics, UsageError } from "forge-agent";
import { idFrom } from "forge-agent/kit";
import { type Call, choiceOption, listOption, textOption } from "../call.js";
import { folderOf } from "../clone.js";
import { asLine } from "../terminal.js";
import { openEngine, work } from "./run.js";

const TITLE_LENGTH = 72;

export async function run(call: Call): Promise<number> {
  const description = textOption(call, "description")?.trim();
  if (!description) throw new UsageError('Say what to build: forge task REPO -d "TEXT".');
  const kind = choiceOption(call, "kind", Kind.options);
  const { folder, cloned } = await folderOf(call.args[0] ?? ".", call.cwd);
  if (cloned) process.stderr.write(`The clone is kept at ${asLine(folder)}\n`);
  const session = await openEngine(call, { cwd: folder });
  const { forge } = session;
  const landed = await landedEpics(forge.repository, await session.target());
  const rows = forge.view(EPICS_VIEW).entries();
  const [firstLine = ""] = description.split("\n");
  const title = firstLine.length > TITLE_LENGTH ? `${firstLine.slice(0, TITLE_LENGTH - 1)}…` : firstLine;
  // The same task, asked again after it was cut short, goes on where it stood.
  const [unfinished] =
    rows.find(
      ([, { spec, state, requested }]) =>
        requested && spec.description === description && ["running", "error", "abandoned_pending"].includes(state),
    ) ?? [];
  const id =
    unfinished ??
    idFrom(title, [...landed.keys(), ...rows.map(([key]) => key), ...session.backlog().map((epic) => epic.id)]);
  const epic = Epic.parse({
    id,
    title,
    description,
    kind,
    must_pass: listOption(call, "mustPass"),
    changes_tests: listOption(call, "changesTests"),
  });
  return (await work(call, session, { once: true, only: [id], queue: unfinished ? [] : [epic] })).ok ? 0 : 1;
}
