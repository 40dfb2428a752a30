import { readdirSync } from "node:fs";
import { createRequire } from "node:module";
import type Koffi from "koffi";

const F_SETFD = 2;
const FD_CLOEXEC = 1;

let fcntl: ((descriptor: number, command: number, type: "int", flags: number) => number) | undefined;

/**
 * Keeps every open file from the children of this process, whoever starts them. lmdb opens its data files so that
 * children inherit them, writable, and Node has no call that undoes that. On macOS, Node passes on no descriptor.
 */
export function closeDescriptorsOnExec(): void {
  if (process.platform !== "linux") return;
  fcntl ??= (createRequire(import.meta.url)("koffi") as typeof Koffi).load(null).func("int fcntl(int, int, ...)");
  for (const descriptor of readdirSync("/proc/self/fd").map(Number))
    if (descriptor > 2) fcntl(descriptor, F_SETFD, "int", FD_CLOEXEC);
}
