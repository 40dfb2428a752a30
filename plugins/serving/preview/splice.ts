import type { Duplex } from "node:stream";

/** Joins two connections, until either ends. */
export function splice(one: Duplex, other: Duplex): void {
  one.pipe(other).pipe(one);
  one.on("error", () => other.destroy());
  other.on("error", () => one.destroy());
}
