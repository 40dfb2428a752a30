import type { Repository } from "../git/repository.js";
import { Receipt } from "../schema/receipt.js";

/** The git notes ref that holds receipts. */
export const NOTES_REF = "refs/notes/forge";
/** Where the notes of `origin` are kept, apart from this clone's own. */
export const FETCHED_NOTES = `${NOTES_REF}-origin`;
const ADD_NOTE = ["notes", "--ref", NOTES_REF, "add", "--force"];

export async function writeReceipt(repository: Repository, commit: string, receipt: Receipt): Promise<void> {
  const input = `${JSON.stringify(receipt, null, 2)}\n`;
  await repository.git([...ADD_NOTE, "--file=-", commit], { input, env: await repository.identityEnvironment() });
}

/**
 * Makes the blob of a receipt's held-out tests a note on itself, so that it is pushed and fetched with the receipts.
 * Call it only once the work has landed: until then, a worker that revises it could fetch them from a public remote.
 */
export async function shareHeldOut(repository: Repository, { held_out: blob }: Receipt): Promise<void> {
  // It fails only in a clone that never had them.
  if (blob) await repository.tryGit([...ADD_NOTE, "-C", blob, blob], { env: await repository.identityEnvironment() });
}

/** Returns a commit's receipt, or undefined if it has no note. Throws if the note isn't a receipt. */
export async function readReceipt(
  repository: Repository,
  commit: string,
  ref = NOTES_REF,
): Promise<Receipt | undefined> {
  const note = await repository.gitOrUndefined(["notes", "--ref", ref, "show", commit]);
  return note === undefined ? undefined : Receipt.parse(JSON.parse(note));
}

/**
 * Fetches the receipts of `origin`, since git doesn't clone notes. It does nothing if there are none, or it is offline.
 */
export async function fetchReceipts(repository: Repository): Promise<void> {
  const flags = ["--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"];
  await repository.gitOrUndefined(["fetch", ...flags, "origin", `+${NOTES_REF}:${FETCHED_NOTES}`]);
}

/** Which epic and tree a passing receipt proved. */
export type Proof = Pick<Receipt, "epic" | "tree" | "task_digest"> & { commit: string };

const parsedNotes = new WeakMap<Repository, Map<string, Omit<Proof, "commit">[]>>();

/** Every passing receipt, this clone's own and those fetched. Each note is parsed once. */
export async function readAllProofs(repository: Repository): Promise<Proof[]> {
  const listings = await Promise.all(
    [NOTES_REF, FETCHED_NOTES].map((ref) => repository.gitOrUndefined(["notes", "--ref", ref, "list"])),
  );
  const notes = listings.flatMap((listing) => (listing ? listing.split("\n") : [])).map((line) => line.split(" "));
  const parsed = parsedNotes.get(repository) ?? new Map<string, Omit<Proof, "commit">[]>();
  parsedNotes.set(repository, parsed);
  const unread = notes.map(([blob = ""]) => blob).filter((blob) => !parsed.has(blob));
  for (const [index, note] of (await repository.read.blobs(unread)).entries())
    parsed.set(unread[index] ?? "", proofsIn(note));
  return notes.flatMap(([blob = "", commit = ""]) => (parsed.get(blob) ?? []).map((proof) => ({ ...proof, commit })));
}

function proofsIn(note: Buffer): Omit<Proof, "commit">[] {
  try {
    const receipt = Receipt.parse(JSON.parse(note.toString()));
    if (receipt.verdict !== "pass") return [];
    return Object.entries(epicsOf(receipt)).map(([epic, task_digest]) => ({ epic, task_digest, tree: receipt.tree }));
  } catch {
    return [];
  }
}

const epicsOf = ({ also, epic, task_digest }: Receipt): NonNullable<Receipt["also"]> => ({
  ...also,
  ...(epic && { [epic]: task_digest }),
});

/** Writes a receipt, and keeps the other epics that the commit was proven for. A squash may hold several epics. */
export async function addReceipt(repository: Repository, commit: string, receipt: Receipt): Promise<void> {
  const earlier = await readReceipt(repository, commit).catch(() => undefined);
  const isValid = earlier?.verdict === "pass" && earlier.tree === receipt.tree;
  const others = Object.entries(isValid ? epicsOf(earlier) : {}).filter(([epic]) => epic !== receipt.epic);
  await writeReceipt(
    repository,
    commit,
    others.length > 0 ? { ...receipt, also: Object.fromEntries(others) } : receipt,
  );
}
