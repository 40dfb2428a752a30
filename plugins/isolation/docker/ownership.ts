import { runProcess, Unavailable } from "forge-agent";
import { tryRealPath } from "../paths.js";

export const NOBODY = 65534;

/** Containers never run as root. If Forge does, it hands its own folders to `nobody`, and restores them later. */
export class Ownership {
  private readonly transferred = new Set<string>();

  async giveToContainerUser(folders: string[]): Promise<void> {
    for (const folder of folders) this.transferred.add(folder);
    const { exitCode, stderr } = await changeOwner(folders, 0, NOBODY);
    // Files come and go while a server runs.
    const errors = stderr.split("\n").filter((line) => line && !line.endsWith("No such file or directory"));
    if (exitCode !== 0 && errors.length > 0)
      throw new Unavailable(`The worktree could not be handed to its container: ${errors[0]}`);
  }

  async restore(): Promise<void> {
    await changeOwner([...this.transferred].filter(tryRealPath), NOBODY, 0);
  }
}

async function changeOwner(folders: string[], from: number, to: number) {
  if (folders.length === 0) return { exitCode: 0, stderr: "" };
  // A file with another name elsewhere may be the user's.
  const chosen = ["-uid", `${from}`, "(", "-type", "d", "-o", "-links", "1", ")"];
  return runProcess(["find", ...folders, ...chosen, "-execdir", "chown", "-h", `${to}:${to}`, "{}", "+"], {
    env: { PATH: "/usr/bin:/bin" },
  });
}
