import type { Plugin } from "forge-agent";

export default {
  name: "isolation-auto",
  apiVersion: 1,
  description: "Chooses `docker` for `worker_runtime: docker`, and `os` otherwise. It never falls back to `none`.",
  apply(forge) {
    forge.provide("isolation.auto", () =>
      forge.use(forge.config.worker_runtime === "docker" ? "isolation.docker" : "isolation.os"),
    );
  },
} satisfies Plugin;
