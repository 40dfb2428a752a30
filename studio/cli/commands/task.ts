import { isDeepStrictEqual } from "node:util";
import { EPICS_VIEW, Epic, landedEpics, type Session, UsageError } from "forge-agent";
import { idFrom, quote, shorten } from "forge-agent/kit";
import { type Call, demandsOf, textOption } from "../call.js";
import { folderOf } from "../clone.js";
import { openEngine, work } from "../engine.js";

const TITLE_LENGTH = 72;

export async function run(call: Call): Promise<number> {
  const description = textOption(call, "description")?.trim();
  if (!description) throw new UsageError('Say what to build: forge task [REPO] -d "TEXT".');
  const title = shorten(description.split(/\r?\n/)[0] ?? "", TITLE_LENGTH);
  const asked = Epic.parse({ id: "task", title, description, ...demandsOf(call) });
  const { folder, cloned } = await folderOf(call.args[0] ?? ".", call.cwd);
  if (cloned) call.tell(`The clone is kept at ${folder}`);
  const session = await openEngine(call, { cwd: folder });
  const unfinished = unfinishedLike(asked, session);
  const id = unfinished ?? (await freeIdFor(title, session));
  const { ok } = await work(call, session, { once: true, only: [id], queue: unfinished ? [] : [{ ...asked, id }] });
  if (!ok && folder !== process.cwd()) call.tell(`\nRun further commands there: cd ${quote(folder)}`);
  return ok ? 0 : 1;
}

/** The same task with the same demands, asked again after it was cut short, goes on where it stood. */
const unfinishedLike = (asked: Epic, { forge }: Session): string | undefined =>
  forge
    .view(EPICS_VIEW)
    .entries()
    .find(
      ([, { spec, state, requested }]) =>
        requested &&
        ["running", "error", "abandoned_pending"].includes(state) &&
        (["description", "kind", "must_pass", "changes_tests"] as const).every((key) =>
          isDeepStrictEqual(spec[key], asked[key]),
        ),
    )?.[0];

async function freeIdFor(title: string, { forge, target, backlog }: Session): Promise<string> {
  const landed = await landedEpics(forge.repository, await target());
  const known = forge.view(EPICS_VIEW).entries();
  return idFrom(title, [...landed.keys(), ...known.map(([id]) => id), ...backlog().map(({ id }) => id)]);
}
