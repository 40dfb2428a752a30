import type { Plugin } from "forge-agent";
import { envFileName } from "./env-file.js";
import { installLinters } from "./linters.js";
import { withServices } from "./services.js";
import { setUp } from "./set-up.js";
import { setUpSite } from "./set-up-site.js";
import { createWorkspace } from "./workspace.js";

export default {
  name: "workspace",
  apiVersion: 1,
  description: "Prepares a worktree: installs each project's dependencies and linters, and starts its services.",
  required: true,
  apply(forge) {
    forge.provide("workspace", () => ({
      createWorkspace: (site, project, tree, signal) => createWorkspace(forge, site, project, tree, signal),
      setUp,
      installLinters,
      setUpSite: (site, request) => setUpSite(forge, site, request),
      envFile: (project) => `$FORGE_ENV/${envFileName(project)}`,
      withServices: (site, signal, work) => withServices(forge, site, signal, work),
    }));
  },
} satisfies Plugin;
