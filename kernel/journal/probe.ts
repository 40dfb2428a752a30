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
  // Only a write reads the list of free pages.
  root.transactionSync(() => {
    root.putSync("probe", Buffer.alloc(1_000_000));
    return ABORT;
  });
}

try {
  readAll(process.argv[2] ?? "");
} catch (error) {
  const isDamage =
    error instanceof SyntaxError ||
    /MDB_(CORRUPTED|INVALID|PAGE_NOTFOUND|VERSION_MISMATCH|INCOMPATIBLE|BAD_TXN|PROBLEM)/.test(`${error}`);
  process.exit(isDamage ? DAMAGED : 1);
}
process.exit(0);
