// A program: reads all of the store that its argument names. On damage it exits with `DAMAGED`, or crashes.

import { ABORT, open } from "lmdb";
import { DAMAGED } from "./damage.js";

function readAll(path: string): void {
  const root = open({ path, maxDbs: 64, overlappingSync: false });
  for (const name of [...root.getKeys()].map(String)) {
    const table = root.openDB<Buffer, Buffer>({ name, encoding: "binary", keyEncoding: "binary" });
    // One transaction, so that no other process writes between the count and the walk.
    table.transactionSync(() => {
      let count = 0;
      for (const { value } of table.getRange()) {
        if (name === "events") JSON.parse(value.toString());
        count++;
      }
      const { entryCount } = table.getStats() as { entryCount: number };
      if (count !== entryCount) throw new SyntaxError(`${entryCount - count} of its ${name} can't be read`);
      return ABORT;
    });
  }
  // Only a write reads the list of free pages, and lmdb reports its failure only on the next read.
  root.transactionSync(() => {
    root.putSync("probe", Buffer.alloc(1_000_000));
    if (!root.doesExist("probe")) throw new Error("A write was lost");
    return ABORT;
  });
}

/** Damage shows as many different errors. These few come from the machine instead. */
const NOT_DAMAGE = /permi|read-only|no space|quota|too many open|busy|temporarily unavailable|MDB_READERS_FULL/i;

try {
  readAll(process.argv[2] ?? "");
} catch (error) {
  process.exit(NOT_DAMAGE.test(`${error}`) && !(error instanceof SyntaxError) ? 1 : DAMAGED);
}
process.exit(0);
