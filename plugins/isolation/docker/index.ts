import { type Plugin, UsageError } from "forge-agent";
import { createNotifier } from "../notices.js";
import { DOCKER } from "./settings.js";

export default {
  name: "isolation-docker",
  apiVersion: 1,
  description: "Runs each command in a hardened container of `worker_image`.",
  settings: [DOCKER],
  apply(forge) {
    const notify = createNotifier(forge);
    forge.provide("docker", async () => (await import("./engine.js")).connect(forge));
    forge.provide("isolation.docker", async () => (await import("./open.js")).openContainers(forge, notify));
    forge.onStart(() => {
      const { worker_runtime, isolation } = forge.config;
      if (worker_runtime === "docker" && !["auto", "docker"].includes(isolation))
        throw new UsageError(
          `worker_runtime is docker, and isolation is ${isolation}. Remove isolation, or set worker_runtime to opencode.`,
        );
    });
    forge.addCommand({
      name: "image build",
      description: "Build the image for isolation: docker",
      options: [{ flags: "--file <dockerfile>", description: "your own Dockerfile, which is built with no context" }],
      run: async (call) => (await import("./image-command.js")).buildImage(forge, call),
    });
  },
} satisfies Plugin;
