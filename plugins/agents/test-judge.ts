import { isDeepStrictEqual } from "node:util";
import { clip, type Plugin, type Prompt, readTree, type Tree } from "forge-agent";
import { z } from "zod";
import type { OldTest } from "#kernel";
import { criteriaSection, getTeamLevel, stepsSection } from "./team.js";

const Rulings = z.object({
  rulings: z.array(
    z.object({
      test: z.coerce.number(),
      required: z.boolean(),
      quote: z.string().nullish(),
      criterion: z.coerce.number().nullish(),
      why: z.string().nullish(),
    }),
  ),
});

const WHOLE_FILE_LINES = 300;
const LINES_PER_TEST = 60;
const SOURCE_CHARACTERS = 30_000;

function questionAbout({ id, file, line, removed, lost_lines = [] }: OldTest, index: number): string {
  const location = file ? ` (${file}${line ? `:${line}` : ""})` : "";
  const subject = id ? `the test ${id}${location}` : `the imports, helpers or data in ${file}`;
  if (lost_lines.length === 0) return `${index + 1}. Must ${subject} ${removed ? "be removed" : "change"}?`;
  return [`${index + 1}. Must ${subject} change every check in these lines?`, ...lost_lines].join("\n    ");
}

/** The cases of a table share their source, so one question about its lines covers them all. */
const isSameQuestion = (a: OldTest, b: OldTest): boolean =>
  a === b ||
  (Boolean(a.lost_lines?.length) && isDeepStrictEqual([a.file, a.line, a.lost_lines], [b.file, b.line, b.lost_lines]));

/** Reads a short file in full, and only the lines around these tests of a long one. */
async function readTestSource(base: Tree, file: string, tests: OldTest[]): Promise<Prompt["sections"][number]> {
  const lines = ((await base.read(file)) ?? "").split("\n");
  const starts = tests.flatMap((test) => (test.file === file ? (test.line ?? 1) : []));
  const isShown = (number: number) =>
    lines.length <= WHOLE_FILE_LINES || starts.some((start) => number >= start && number < start + LINES_PER_TEST);
  const numbered = lines.flatMap((text, index) => (isShown(index + 1) ? `${index + 1}\t${text}` : []));
  return { title: `${file}, before the change`, text: clip(numbered.join("\n"), SOURCE_CHARACTERS) };
}

export default {
  name: "test-judge",
  apiVersion: 1,
  description: "Says whether the task requires an old test to change or go. It sees nothing that a worker wrote.",
  needs: ["models"],
  apply(forge) {
    forge.hooks.waive.tapPromise("test-judge", async ({ epic, criteria, base, tests }, context) => {
      if (!(await getTeamLevel(forge))) return undefined;
      const tree = await readTree(forge.repository, base);
      const files = [...new Set(tests.flatMap(({ file }) => file ?? []))];
      const asked = tests.filter((test, at) => tests.findIndex((other) => isSameQuestion(test, other)) === at);
      const sections = [
        stepsSection(epic),
        ...(await Promise.all(files.map((file) => readTestSource(tree, file, tests)))),
        criteriaSection(criteria),
        { title: "Questions", text: asked.map(questionAbout).join("\n") },
      ];
      const question = { role: "test-judge", prompt: { epic, commit: base, base, sections }, schema: Rulings };
      const answer = await (await forge.use("models")).ask(question, context);
      if (!answer) return undefined;
      const rulings = tests.map((one) => {
        const index = asked.findIndex((other) => isSameQuestion(one, other));
        const ruling = answer.rulings.find(({ test }) => test === index + 1);
        return ruling?.required
          ? { quote: ruling.quote ?? undefined, criterion: criteria[(ruling.criterion ?? 0) - 1] }
          : { why: clip(ruling?.why ?? "", 400) || undefined };
      });
      return { rulings };
    });
  },
} satisfies Plugin;
