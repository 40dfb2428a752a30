import type { Plugin } from "forge-agent";
import { z } from "zod";
import { DEPLOY, PREVIEW } from "./settings.js";

const preview: Plugin = {
  name: "preview",
  apiVersion: 1,
  description: "Starts the project's app in the sandbox, on 127.0.0.1.",
  settings: [PREVIEW],
  apply(forge) {
    forge.addCommand({
      name: "preview",
      description: "Start the app, as an epic left it or from your working files, until Ctrl-C",
      arguments: ["[epic]"],
      options: [
        { flags: "--port <number>", description: "the port on 127.0.0.1; default: a free one" },
        { flags: "--share", description: "also open preview.tunnel, behind a password" },
      ],
      run: async (call) => (await import("./preview/command.js")).preview(forge, call),
    });
  },
};

const deploy: Plugin = {
  name: "deploy",
  apiVersion: 1,
  description: "Runs a proven commit as a hardened container.",
  settings: [DEPLOY],
  apply(forge) {
    forge.addEvent(
      "deployed",
      z.object({ commit: z.string(), port: z.number() }).describe("A commit was deployed, and is healthy."),
    );
    forge.addCommand({
      name: "deploy",
      description: "Run a proven commit as a container, and keep the old one unless the new one is healthy",
      arguments: ["[rev]"],
      options: [
        { flags: "--port <number>", description: "the port on 127.0.0.1; default: the last one, or a free one" },
        { flags: "--domain <name>", description: "write an nginx site for this domain" },
        { flags: "--site <file>", description: "where to write it; default: .forge/nginx/DOMAIN.conf" },
        { flags: "--public", description: "the site asks for no password" },
        { flags: "--stop", description: "remove the deployment" },
      ],
      run: async (call) => (await import("./deploy/command.js")).deploy(forge, call),
    });
  },
};

export default [preview, deploy];
