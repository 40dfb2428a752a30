import type { Command, ProcessResult, RunOptions, Sandbox } from "forge-agent";
import type { Relay } from "./network/private-network.js";

/** What a backend enforces for one command. */
export interface Confinement extends Pick<Sandbox, "writable" | "readable" | "hidden"> {
  /** Maps a file's path to its replacement. A backend that can't replace a file hides it. */
  replaced: Record<string, string>;
  /** Whether the command gets the machine's network, and not the site's private one. */
  online: boolean;
  /** The `id` of the relay in the site's private network. */
  relay(): Promise<string>;
  /** For a backend with no private network: the ports on the machine's loopback that must not be reached. */
  closedPorts: number[];
}

/** A way to confine a command: bubblewrap, Seatbelt or Docker. */
export interface Backend {
  name: string;
  /** The paths in the user's home folder that its commands can read without being granted them. */
  homeToolPaths: string[];
  /** Makes a private network, and starts the relay program in it. Absent if commands share the machine's loopback. */
  startRelay?(): Promise<Relay>;
  run(command: Command, options: RunOptions, confinement: Confinement): Promise<ProcessResult>;
}
