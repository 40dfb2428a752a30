import type { Site } from "forge-agent";

/** The `local-effects` service. */
export interface LocalEffects {
  /** Remembers the files in the user's own folder that take effect outside the sandbox. Call it before any command. */
  guardFolder(site: Site): Promise<FolderGuard>;
}

/** Watches one folder for the length of a conversation. */
export interface FolderGuard {
  /** Sets aside each change that needs a person, and puts the file back as it was. */
  holdChanges(): Promise<HeldFile[]>;
}

/** A change that waits for a person. */
export interface HeldFile {
  path: string;
  /** What the file does, such as "sets up git hooks". */
  reason: string;
  /** Where the agent's version is. Absent if the agent deleted the file. */
  kept?: string;
}
