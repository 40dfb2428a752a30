import { runProcess } from "forge-agent";
import { readTextOrEmpty } from "#kit";
import { isLoopback, LOCALHOST, normalizeHost, type Target } from "./hosts.js";

/** The servers that answer on the machine's loopback. */
export async function listLoopbackServers(): Promise<Target[]> {
  const servers =
    process.platform === "linux"
      ? parseProcNet(readTextOrEmpty("/proc/net/tcp") + readTextOrEmpty("/proc/net/tcp6"))
      : parseNetstat((await runProcess(["/usr/sbin/netstat", "-an", "-p", "tcp"], { outputLimit: 1e7 })).stdout);
  return servers.filter(({ host }) => isLoopback(host));
}

/** An address is in hexadecimal words with the low byte first. State 0A is LISTEN. */
function parseProcNet(text: string): Target[] {
  return [...text.matchAll(/^ *\d+: (\w*)(\w{8}):(\w{4}) \S+ 0A /gm)].map(([, high = "", low = "", port = ""]) => {
    const isAnyOrLocal = /^0*(01000000)?$/.test(high + low) && (high !== "" || Number(low) === 0);
    const isVersion4 = /^(0{16}FFFF0000)?$/.test(high);
    const dotted = isVersion4 ? Buffer.from(low, "hex").reverse().join(".") : "";
    return { host: isAnyOrLocal ? LOCALHOST : normalizeHost(dotted), port: Number.parseInt(port, 16) };
  });
}

/** The netstat of macOS writes a dot before the port. */
export const parseNetstat = (text: string): Target[] =>
  [...text.matchAll(/^tcp\S*\s+\d+\s+\d+\s+(\S+)\.(\d+)\s+\S+\s+LISTEN/gm)].map(([, host = "", port]) => ({
    host: host === "*" ? LOCALHOST : normalizeHost(host),
    port: Number(port),
  }));

/** Whether the machine itself takes this name for its loopback. */
export const isLoopbackName = (name: string): boolean =>
  name.endsWith(`.${LOCALHOST}`) ||
  readTextOrEmpty("/etc/hosts")
    .split("\n")
    .map((line) => line.replace(/#.*/, "").trim().toLowerCase().split(/\s+/))
    .some(([address = "", ...names]) => isLoopback(normalizeHost(address)) && names.includes(name));
