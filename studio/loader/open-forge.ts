import { join } from "node:path";
import { BACKLOG_FILE, findYaml } from "#config";
import { type KernelSession, startSession } from "../../kernel/session/session.js";
import { type OpenOptions, type ReadProject, readProject } from "./read-project.js";
import { checkReferences } from "./references.js";

/** An open Forge, with the files and plugins that it was opened from. */
export interface Session extends KernelSession {
  project: Pick<ReadProject, "schema" | "plugins"> & {
    root: string;
    home: string;
    configFile?: string;
    backlogFile: string;
  };
}

/** Reads a project, with the user's consent to what it asks for, and starts the kernel on it. */
export async function openForge(options: OpenOptions): Promise<Session> {
  const project = await readProject(options);
  const { loaded, found, schema, plugins } = project;
  const { root, home } = loaded;
  const configFile = found.exists ? found.document.file : undefined;
  const backlogFile = findYaml(join(home, BACKLOG_FILE));

  const session = await startSession(loaded, options.warn);
  try {
    checkReferences(session, project, options.overrides);
  } catch (error) {
    await session.close();
    throw error;
  }
  return { ...session, project: { root, home, schema, plugins, configFile, backlogFile } };
}
