import { existsSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { type Epic, type Plugin, readBacklog, suggest, UsageError } from "forge-agent";
import { ACCEPTANCE_FILE, readAcceptance } from "./scenarios.js";

/** A skeleton for each of an epic's criteria that no scenario is named after. */
function skeletonsFor({ id, acceptance }: Epic, home: string): object[] {
  const named = readAcceptance(home).scenarios.flatMap(({ name, epic = id }) => (epic === id ? name : []));
  return [...new Set(acceptance)]
    .filter((criterion) => criterion && !named.includes(criterion))
    .map((name) => ({ name, epic: id, run: "", exit_code: 0, stdout_contains: "" }));
}

/** Adds scenarios to the text of a file, keeping its comments and line endings. */
async function withScenarios(text: string, scenarios: readonly object[]): Promise<string> {
  const { isSeq, parseDocument } = await import("yaml");
  const document = parseDocument(text);
  if (!isSeq(document.get("scenarios"))) document.set("scenarios", document.createNode([]));
  for (const scenario of scenarios) document.addIn(["scenarios"], document.createNode(scenario));
  return document.toString({ lineWidth: 0 }).replaceAll(/\r?\n/g, text.includes("\r\n") ? "\r\n" : "\n");
}

export default {
  name: "scenario-generation",
  apiVersion: 1,
  description:
    "Drafts a scenario for each acceptance criterion, and lists in the receipt those that no scenario checks.",
  apply(forge) {
    forge.addCommand({
      name: "scenarios generate",
      description: `Add to ${ACCEPTANCE_FILE} a skeleton for each acceptance criterion in the backlog`,
      arguments: ["[epic]"],
      async run({ args: [id], print }) {
        const backlog = readBacklog(forge.home);
        const epics = backlog.filter((epic) => id === undefined || epic.id === id);
        if (id !== undefined && epics.length === 0)
          throw new UsageError(
            `The backlog has no epic "${id}". ${suggest(
              id,
              backlog.map((epic) => epic.id),
            )}`,
          );
        const added = epics.flatMap((epic) => skeletonsFor(epic, forge.home));
        const file = join(forge.home, ACCEPTANCE_FILE);
        if (added.length === 0) return print({ file, added }, "No acceptance criterion lacks a scenario.");
        await writeFile(file, await withScenarios(existsSync(file) ? await readFile(file, "utf8") : "", added));
        print(
          { file, added },
          `Added ${added.length} skeletons to ${file}. Fill in each one's \`run\`: until then it checks nothing.`,
        );
      },
    });
    forge.hooks.review.tapPromise("scenario-generation", async ({ epic }) => {
      const skeletons = skeletonsFor(epic, forge.home);
      if (skeletons.length === 0) return [];
      // The checkout is the user's, so a run leaves its drafts beside the journal.
      const file = join(forge.stateFolder, "scenarios", `${epic.id}.yaml`);
      await mkdir(dirname(file), { recursive: true });
      await writeFile(file, await withScenarios("", skeletons));
      const why = `no scenario runs ${skeletons.length} of them; ${relative(forge.repository.root, file)} has skeletons for ${ACCEPTANCE_FILE}`;
      return { findings: [], not_checked: [{ what: "acceptance criteria", why }] };
    });
  },
} satisfies Plugin;
