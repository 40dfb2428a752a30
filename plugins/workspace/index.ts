import type { Plugin } from "forge-agent";
import { envFileName } from "./env-file.js";
import { installLinters } from "./linters.js";
import { withServices } from "./services.js";
import { setUp } from "./set-up.js";
import { cleanUpSites } from "./site/clean-up.js";
import { withSite } from "./site/site.js";
import { createWorkspace } from "./workspace.js";

export default {
  name: "workspace",
  apiVersion: 1,
  description: "Keeps the worktrees, installs each project's dependencies and linters, and starts its services.",
  required: true,
  apply(forge) {
    forge.provide("workspace", () => ({
      withSite: (request, work) => withSite(forge, request, work),
      cleanUp: (options) => cleanUpSites(forge, options),
      createWorkspace: (site, project, tree, signal) => createWorkspace(forge, site, project, tree, signal),
      setUp,
      installLinters,
      envFile: (project) => `$FORGE_ENV/${envFileName(project)}`,
      withServices: (site, signal, work) => withServices(forge, site, signal, work),
    }));
  },
} satisfies Plugin;
