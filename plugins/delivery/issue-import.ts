import { join } from "node:path";
import { clip, type Plugin } from "forge-agent";
import { z } from "zod";
import { BACKLOG_FILE, type EpicInput, readBacklog } from "#kernel";
import { appendEpics, counted } from "#shared";
import { connect, GITHUB } from "./github.js";

const Issue = z.object({
  number: z.number(),
  title: z.string(),
  body: z.string().nullish(),
  labels: z
    .array(z.union([z.string(), z.object({ name: z.string().default("") }).transform(({ name }) => name)]))
    .default([]),
  /** GitHub lists pull requests among the issues. */
  pull_request: z.unknown().optional(),
});

const KINDS = [
  { label: "bug", kind: "fix" },
  { label: "documentation", kind: "docs" },
] as const;
const MAX_DESCRIPTION_LENGTH = 20_000;

const toEpic = ({ number, title, body, labels }: z.infer<typeof Issue>): EpicInput => ({
  id: `GH-${number}`,
  title,
  kind: KINDS.find(({ label }) => labels.includes(label))?.kind,
  description: body ? clip(body.replaceAll("\r\n", "\n"), MAX_DESCRIPTION_LENGTH) : undefined,
});

export default {
  name: "issue-import",
  apiVersion: 1,
  description: "Turns open GitHub issues into epics.",
  settings: [GITHUB],
  apply(forge) {
    forge.addCommand({
      name: "backlog import",
      description: "Add open GitHub issues to the backlog file",
      options: [{ flags: "--label <name>", description: "only issues with this label", repeatable: true }],
      async run({ options, signal, print }) {
        const known = new Set(readBacklog(forge.home).map(({ id }) => id.toUpperCase()));
        const labels = options.label as string[] | undefined;
        const query = new URLSearchParams({
          state: "open",
          per_page: "100",
          direction: "asc",
          ...(labels && { labels: labels.join() }),
        });
        const issues = await (await connect(forge, signal, { needsToken: false })).list(`issues?${query}`, Issue);
        // One that is opened while the pages are read can push another onto two of them.
        const fresh = [...new Map(issues.map((issue) => [issue.number, issue])).values()].filter(
          ({ number, pull_request }) => !pull_request && !known.has(`GH-${number}`),
        );
        const epics = fresh.map(toEpic);
        if (epics.length > 0) await appendEpics(join(forge.home, BACKLOG_FILE), epics);
        print(
          { imported: epics.map(({ id }) => id) },
          `Imported ${counted(epics.length, "issue")}. Read them before you run: their text goes to your agent.`,
        );
      },
    });
  },
} satisfies Plugin;
