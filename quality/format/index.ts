import type { Plugin } from "forge-agent";
import { z } from "zod";

export default {
  name: "formatter",
  apiVersion: 1,
  description: "Runs the project's formatter on the files that a worker changed, before they are proven.",
  apply(forge) {
    const notice = z.string();
    forge.addEvent(
      "files_formatted",
      z.object({ files: z.array(z.string()), notice }).describe("The project's formatter changed a worker's files."),
    );
    forge.addEvent("format_failed", z.object({ notice }).describe("The formatter hung, or could not be run."));
    forge.provide("formatter", async () => {
      const { formatWork } = await import("./format-work.js");
      return (request) => formatWork(forge, request);
    });
  },
} satisfies Plugin;
