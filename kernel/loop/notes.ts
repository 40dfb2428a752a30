import type { Repository } from "../git/repository.js";
import { Receipt } from "../schema/receipt.js";

export const NOTES_REF = "refs/notes/forge";
/** Where the notes of `origin` are kept, apart from this clone's own. */
export const FETCHED_NOTES = `${NOTES_REF}-origin`;

export async function writeReceipt(repository: Repository, commit: string, receipt: Receipt): Promise<void> {
  const input = `${JSON.stringify(receipt, null, 2)}\n`;
  await repository.git(["notes", "--ref", NOTES_REF, "add", "--force", "--file=-", commit], {
    input,
    env: await repository.identityEnvironment(),
  });
}

/** Nothing where the commit has no note. A note that isn't a receipt throws. */
export async function readReceipt(
  repository: Repository,
  commit: string,
  ref = NOTES_REF,
): Promise<Receipt | undefined> {
  const note = await repository.ask(["notes", "--ref", ref, "show", commit]);
  return note === undefined ? undefined : Receipt.parse(JSON.parse(note));
}
