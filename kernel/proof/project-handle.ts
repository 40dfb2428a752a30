import type { ProjectHandle, ProjectsRequest } from "../contracts/project.js";
import { readTree } from "../git/tree.js";
import type { Host } from "../host/host.js";
import { findProjects } from "./projects.js";
import { Suite } from "./suite.js";

export async function listProjects(host: Host, request: ProjectsRequest): Promise<ProjectHandle[]> {
  const top = await readTree(host.repository, request.tree ?? request.commit);
  const workspaces = await host.use("workspace");
  const projects = await findProjects(host, [top]);
  return projects.map((project) => {
    const suite = new Suite(host, project, request);
    return {
      ...project,
      tree: top.within(project.path),
      top,
      envFile: workspaces.envFile(project),
      inspect: async (paths) => structuredClone(await suite.inspect(top.id, paths)),
      withLinters: (work) => suite.withLinters(top.id, work),
    };
  });
}
