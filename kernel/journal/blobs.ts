import type { Database } from "lmdb";
import type { Redactor } from "../secrets/redactor.js";

/** Transcripts, prompts and logs: whatever may be pruned without losing state. Each is redacted as it is stored. */
export type Blobs = Pick<Database<string, string>, "get" | "doesExist" | "getKeys" | "transactionSync"> & {
  putSync(key: string, text: string): void;
  removeSync(key: string): void;
};

export const openBlobs = (table: Database<string, string>, redactor: Redactor): Blobs => ({
  get: table.get.bind(table),
  doesExist: table.doesExist.bind(table),
  getKeys: table.getKeys.bind(table),
  transactionSync: table.transactionSync.bind(table),
  putSync: (key, text) => void table.putSync(key, redactBlob(text, redactor)),
  removeSync: (key) => void table.removeSync(key),
});

function redactBlob(text: string, redactor: Redactor): string {
  const redacted = redactor.text(text);
  if (redacted === text) return text;
  try {
    // In JSON, a mark could split an escape.
    return JSON.stringify(JSON.parse(text, (_, value) => (typeof value === "string" ? redactor.text(value) : value)));
  } catch {
    return redacted;
  }
}
