import { join } from "node:path";
import type { Plugin } from "forge-agent";
import { BACKLOG_FILE, readBacklog } from "#config";
import { appendEpics, counted } from "#shared";
import { connectHost } from "../hosts/index.js";
import { epicIdOf, listIssuesOnce, toEpic } from "./to-epic.js";

export default {
  name: "issue-import",
  apiVersion: 1,
  description: "Turns open issues into epics.",
  apply(forge) {
    forge.addCommand({
      name: "backlog import",
      description: "Add open issues from GitHub or GitLab to the backlog file",
      options: [{ flags: "--label <name>", description: "only issues with this label", repeatable: true }],
      async run({ options, signal, print }) {
        const known = new Set(readBacklog(forge.home).map(({ id }) => id.toLowerCase()));
        const host = await connectHost(forge, { toWrite: false, signal });
        const issues = await listIssuesOnce(host, (options.label as string[] | undefined) ?? []);
        const fresh = issues.filter((issue) => !known.has(epicIdOf(host, issue).toLowerCase()));
        const epics = fresh.map((issue) => toEpic(host, issue));
        if (epics.length > 0) await appendEpics(join(forge.home, BACKLOG_FILE), epics);
        print(
          { imported: epics.map(({ id }) => id) },
          `Imported ${counted(epics.length, "issue")}. Read them before you run: their text goes to your agent.`,
        );
      },
    });
  },
} satisfies Plugin;
