import type { ProjectHandle, ProjectsRequest } from "../contracts/project.js";
import { readTree } from "../git/tree.js";
import type { Host } from "../host/host.js";
import { envFileName } from "../workspace/env-file.js";
import { findProjects } from "../workspace/projects.js";
import { projectFiles } from "../workspace/workspace.js";
import { Suite } from "./suite.js";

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
