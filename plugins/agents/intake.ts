import { type Epic, EpicStopped, type Plugin, readTree, type Tree } from "forge-agent";
import { STAGE } from "forge-agent/api";
import { z } from "zod";
import { EPICS_VIEW, hasOwnTitle, Kind, questionOutcome } from "#kernel";
import { changedCode, isDocumentation } from "#shared";
import { getTeamLevel } from "./team.js";

/** The intake role's answer. When the decomposer runs, its answer has these fields too. */
export const IntakeAnswer = z
  .object({
    title: z.string().trim().min(1).max(100),
    kind: Kind,
    acceptance: z.array(z.string()).max(12),
    commit: z.object({ subject: z.string(), body: z.string() }),
  })
  .partial();

/** What a planning role gives in place of its answer, where only the user can say what the task means. */
export const Question = { question: z.string().trim().nullish() };

/** Finds the file names in a task: files in the base, or new files of a known kind. */
function findNamedFiles({ title, description }: Epic, base: Tree, isSource: (path: string) => boolean): string[] {
  const task = hasOwnTitle({ title, description }) ? `${title}\n${description}` : description;
  const words = task.replace(/\w+:\/\/\S+/g, "").match(/[\p{L}\p{N}_./-]*[\p{L}\p{N}]/gu) ?? [];
  const exists = (word: string) => base.paths.some((path) => `/${path}`.endsWith(`/${word}`));
  return words
    .map((word) => word.replace(/^\.\//, ""))
    .filter((word) => {
      // "Node.js" is no file, and neither is the "history" of a sentence.
      if (!/[./]/.test(word)) return word === word.toUpperCase() && isDocumentation(word);
      return exists(word) || isDocumentation(word) || (isSource(word) && !/^\p{Lu}\p{Ll}+\.js$/u.test(word));
    });
}

export default {
  name: "intake",
  apiVersion: 1,
  description:
    "Fills in what a task leaves out, before any work starts: a short title, the kind, and acceptance criteria.",
  needs: ["models"],
  apply(forge) {
    const namesOnlyDocs = async (epic: Epic, base: string) => {
      const files = findNamedFiles(
        epic,
        await readTree(forge.repository, base),
        (path) => forge.roleOf(path) !== "other",
      );
      return files.length > 0 && files.every(isDocumentation);
    };

    forge.hooks.plan.tapPromise(
      { name: "intake", stage: STAGE.plan.intake },
      async ({ epic, base, intake }, context) => {
        const isIncomplete = !epic.kind || !hasOwnTitle(epic) || epic.acceptance.length === 0;
        let answer = intake;
        if (!answer && isIncomplete && (await getTeamLevel(forge))) {
          const request = { role: "intake", prompt: { epic, commit: base }, schema: IntakeAnswer.extend(Question) };
          // Intake is optional. If the provider is down, a required call will report it.
          const reply = await (await forge.use("models")).ask(request, context).catch(() => undefined);
          // A model that could write the criteria has understood enough, whatever else it wonders.
          if (reply?.question && !reply.acceptance?.length)
            throw new EpicStopped(questionOutcome("intake", [reply.question]));
          answer = reply && IntakeAnswer.parse(reply);
        }
        const isDocs = !epic.kind && !answer?.kind && (await namesOnlyDocs(epic, base));
        return { intake: isDocs ? { ...answer, kind: "docs" } : answer };
      },
    );

    // A kind that Forge chose may be wrong, as for "Build what SPEC.md describes". New code still needs a test.
    forge.hooks.review.tap("intake", ({ epic, change, receipt }) => {
      const isChosen = !forge.view(EPICS_VIEW).get(epic.id)?.spec?.kind;
      if (epic.kind !== "docs" || !isChosen || receipt.tests.red_to_green.length > 0) return [];
      const [code] = changedCode(forge, change);
      if (!code) return [];
      const message = "The task is about documentation, but the change alters code, and no test shows that it works.";
      const fix = "Leave the code alone, or add a test that fails without your change.";
      return [{ code: "untested_change", severity: "review", message, fix, file: code.path }];
    });
  },
} satisfies Plugin;
