import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { type Epic, type Plugin, UsageError } from "forge-agent";
import { stringify } from "yaml";
import { readBacklog, suggest } from "#config";
import { appendToList, counted } from "#shared";
import { ACCEPTANCE_FILE, Acceptance, acceptanceAtStart, readAcceptance } from "./shared/scenarios.js";

/** A skeleton for each of an epic's criteria that no scenario is named after. */
function skeletonsFor({ id, acceptance }: Epic, { scenarios }: Acceptance): object[] {
  const named = scenarios.flatMap(({ name, epic = id }) => (epic === id ? name : []));
  return [...new Set(acceptance)]
    .filter((criterion) => criterion && !named.includes(criterion))
    .map((name) => ({ name, epic: id, run: "", exit_code: 0, stdout_contains: "" }));
}

export default {
  name: "scenario-generation",
  apiVersion: 1,
  description:
    "Drafts a scenario for each acceptance criterion, and lists in the receipt those that no scenario or held-out test checks.",
  apply(forge) {
    forge.addCommand({
      name: "scenarios generate",
      description: `Add to ${ACCEPTANCE_FILE} a skeleton for each acceptance criterion in the backlog`,
      arguments: ["[epic]"],
      async run({ args: [id], print }) {
        const backlog = readBacklog(forge.home);
        const ids = backlog.map((epic) => epic.id);
        if (id !== undefined && !ids.includes(id))
          throw new UsageError(
            `The backlog has no epic "${id}". ${ids.length > 0 ? suggest(id, ids) : "It is empty."}`,
          );
        const acceptance = readAcceptance(forge.home);
        const added = backlog
          .filter((epic) => (id ?? epic.id) === epic.id)
          .flatMap((epic) => skeletonsFor(epic, acceptance));
        const file = join(forge.home, ACCEPTANCE_FILE);
        if (added.length === 0) return print({ file, added }, "No acceptance criterion lacks a scenario.");
        await appendToList(file, "scenarios", added, Acceptance);
        print(
          { file, added },
          `Added ${counted(added.length, "skeleton")} to ${file}. Fill in each one's \`run\`: until then it checks nothing.`,
        );
      },
    });
    const loadAcceptance = acceptanceAtStart(forge);
    forge.hooks.review.tapPromise("scenario-generation", async ({ epic, receipt }) => {
      const examined = receipt.criteria?.flatMap(({ text, result }) => (result === "not_checked" ? [] : text)) ?? [];
      const acceptance = epic.acceptance.filter((criterion) => !examined.includes(criterion));
      const skeletons = skeletonsFor({ ...epic, acceptance }, loadAcceptance());
      if (skeletons.length === 0) return [];
      // The checkout is the user's, so a run leaves its drafts beside the journal.
      const file = join(forge.stateFolder, "scenarios", `${epic.id}.yaml`);
      await mkdir(dirname(file), { recursive: true });
      await writeFile(file, stringify({ scenarios: skeletons }, { lineWidth: 0 }));
      const why = `no scenario runs ${skeletons.length} of them; ${relative(forge.repository.root, file)} has skeletons for ${ACCEPTANCE_FILE}`;
      return { findings: [], not_checked: [{ what: "acceptance criteria", why }] };
    });
  },
} satisfies Plugin;
