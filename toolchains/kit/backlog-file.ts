import { mkdir, readFile, realpath, rename, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { Backlog, type EpicInput, validate } from "forge-agent";
import { isSeq, parseDocument } from "yaml";

/** An id from free text, that none of `taken` has. */
export function idFrom(title: string, taken: Iterable<string>): string {
  const words = title
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .match(/[a-z0-9]+/g) ?? ["epic"];
  const stem = words.slice(0, 5).join("-").slice(0, 40).replace(/-$/, "");
  const used = new Set([...taken].map((id) => id.toLowerCase()));
  let id = stem;
  for (let number = 2; used.has(id); number++) id = `${stem}-${number}`;
  return id;
}

/** Adds epics at the end, keeping the file's comments and line endings. Nothing is written unless the result is sound. */
export async function appendEpics(file: string, epics: readonly EpicInput[]): Promise<void> {
  const path = await realpath(file).catch(() => file);
  const before = await readFile(path, "utf8").catch((error: NodeJS.ErrnoException) =>
    error.code === "ENOENT" ? "" : Promise.reject(error),
  );
  const document = parseDocument(before.replaceAll("\r\n", "\n"), { merge: true });
  if (!isSeq(document.get("epics"))) {
    if (document.toJS() === null) document.contents = null;
    document.set("epics", document.createNode([]));
  }
  const list = document.get("epics");
  if (isSeq(list)) list.flow = false;
  for (const epic of epics) document.addIn(["epics"], document.createNode(epic));
  validate({ file, data: document.toJS() }, Backlog);
  const text = document.toString({ lineWidth: 0 });
  await mkdir(dirname(path), { recursive: true });
  await writeFile(`${path}.new`, before.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text);
  await rename(`${path}.new`, path);
}
