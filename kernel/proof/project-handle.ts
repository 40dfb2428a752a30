import { readTree } from "../git/tree.js";
import type { Host } from "../host/host.js";
import { envFileName } from "../workspace/env-file.js";
import { findProjects } from "../workspace/projects.js";
import { projectFiles } from "../workspace/workspace.js";
import { Suite, type SuiteOptions } from "./suite.js";
import type { Inspection, ProjectFiles, Toolchain, Workspace } from "./toolchain.js";

/** One project of a tree, as a plugin gets it. */
export interface ProjectHandle extends ProjectFiles {
  toolchain: Toolchain;
  /** In a site that is `ready`, a shell gets this project's variables by sourcing this file. */
  envFile: string;
  /** What the proof's lint, type and format steps find in these files. */
  inspect(paths: string[]): Promise<Inspection[]>;
  /** Lends a scratch checkout that is set up, with a warning for each linter that can't be installed. */
  withLinters<T>(work: (workspace: Workspace, warnings: string[]) => Promise<T>): Promise<T>;
}

export type ProjectsRequest = Pick<SuiteOptions, "commit" | "signal" | "memo"> & { tree?: string };

export async function listProjects(host: Host, request: ProjectsRequest): Promise<ProjectHandle[]> {
  const top = await readTree(host.repository, request.tree ?? request.commit);
  return (await findProjects(host, [top])).map((project) => {
    const suite = new Suite(host, project, request);
    return {
      ...projectFiles(project, top),
      toolchain: project.toolchain,
      envFile: `$FORGE_ENV/${envFileName(project)}`,
      inspect: async (paths) => structuredClone(await suite.inspect(top.id, paths)),
      withLinters: (work) => suite.withLinters(top.id, work),
    };
  });
}
