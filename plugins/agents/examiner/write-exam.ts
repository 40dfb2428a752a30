import type { Epic, Forge, Prompt } from "forge-agent";
import { codeFence, type ModelContext } from "forge-agent/api";
import { z } from "zod";
import { type Exam, isTestPath } from "#shared";
import { criteriaSection, OptionalStrings, stepsSection } from "../team.js";
import { askInConfidence } from "./ask.js";

const MAX_FILES = 14;

const Answer = z.object({
  criteria: OptionalStrings,
  files: z.array(z.object({ path: z.string(), criterion: z.coerce.number().int().min(0), content: z.string() })),
});

/** All that the examiner is told. None of it is the worker's, except the signatures. */
export interface Brief {
  task: Epic;
  base: string;
  signatures: string;
}

async function askForFiles(
  forge: Forge,
  brief: Brief,
  criteria: string[],
  more: Prompt["sections"],
  context: ModelContext,
) {
  const { task, base, signatures } = brief;
  const sections = [
    stepsSection(task),
    criteriaSection(criteria),
    { title: "New public signatures", text: signatures },
    ...more,
  ];
  const schema = Answer.superRefine((answer, { addIssue }) => {
    const refuse = (message: string) => addIssue({ code: "custom", message });
    for (const { path, criterion } of answer.files) {
      if (!isTestPath(forge, path)) refuse(`${path} is no path of a test file, from the repository's root`);
      if (criterion > criteria.length + answer.criteria.length) refuse(`there is no criterion ${criterion}`);
    }
  });
  const prompt = { epic: { ...task, acceptance: [] }, commit: base, base, sections };
  const answer = await askInConfidence(forge, { role: "examiner", prompt, schema }, context);
  const all = [...criteria, ...(answer?.criteria ?? [])];
  const files = (answer?.files ?? [])
    .slice(0, MAX_FILES)
    .map(({ path, content, criterion }) => ({ path, content, criterion: all[criterion - 1], rulings: {} }));
  return { criteria: [...new Set(all)], files };
}

/** Has the examiner write held-out tests. The exam has no files if its answer can't be used. */
export const writeExam = (forge: Forge, brief: Brief, context: ModelContext): Promise<Exam> =>
  askForFiles(forge, brief, brief.task.acceptance, [], context);

/** Has the examiner correct the files that gave no result. One that it doesn't replace stays, to be listed. */
export async function rewriteExam(
  forge: Forge,
  brief: Brief,
  exam: Exam,
  broken: { file: Exam["files"][number]; output: string }[],
  context: ModelContext,
): Promise<Exam> {
  const describe = ({ file: { path, content, criterion }, output }: (typeof broken)[number]) =>
    `${path}, for criterion ${exam.criteria.indexOf(criterion ?? "") + 1}:\n${codeFence(content)}\n${codeFence(output)}`;
  const title = "These files of yours gave no result. Answer with only these, corrected";
  const section = { title, text: broken.map(describe).join("\n\n") };
  const { criteria, files } = await askForFiles(forge, brief, exam.criteria, [section], context);
  const isReplaced = (old: Exam["files"][number]) =>
    broken.some(({ file }) => file === old) && files.some(({ criterion }) => criterion === old.criterion);
  const kept = exam.files.filter((file) => !isReplaced(file));
  const added = files.filter(({ content }) => !kept.some((file) => file.content === content));
  return { criteria, files: [...kept, ...added], rewritten: true };
}
