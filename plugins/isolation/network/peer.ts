import type { Socket } from "node:net";
import { readTextOrEmpty } from "#kit";
import { NOBODY } from "../docker/ownership.js";

/** The local and remote port of an established connection, and its owner. */
const CONNECTION = /^ *\d+: \w*0100007F:(\w{4}) \w*0100007F:(\w{4}) 01 \S+ \S+ \S+ +(\d+) /gm;

/**
 * Whether a connection on the loopback comes from Forge's own user, or from the user of root's containers. Only Linux
 * can tell. Unlike a password, this needs nothing of the client.
 */
export function isFromOwnUser({ localPort, remotePort }: Socket): boolean {
  const table = readTextOrEmpty("/proc/net/tcp") + readTextOrEmpty("/proc/net/tcp6");
  if (!table) return true;
  const own = process.getuid?.();
  const allowed = own === 0 ? [own, NOBODY] : [own];
  return [...table.matchAll(CONNECTION)].some(
    ([, from = "", to = "", uid]) =>
      Number.parseInt(from, 16) === remotePort &&
      Number.parseInt(to, 16) === localPort &&
      allowed.includes(Number(uid)),
  );
}
