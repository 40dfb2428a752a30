import {
  clip,
  EpicStopped,
  type Forge,
  type Plan,
  type Plugin,
  type Subtask,
  setting,
  type TapContext,
} from "forge-agent";
import { STAGE } from "forge-agent/api";
import { z } from "zod";
import { type Intake, questionOutcome, Subtasks } from "#kernel";
import { IntakeAnswer, Question } from "./intake.js";
import { getTeamLevel, OptionalStrings } from "./team.js";
import { poll, VOTING } from "./voting.js";

const COMPACT_ABOVE = setting(
  "decomposer.compact_above",
  z
    .number()
    .int()
    .positive()
    .default(8000)
    .describe("Characters above which one section of its prompt is cut in the middle."),
);
const PROMPT_CEILING = setting(
  "decomposer.prompt_ceiling",
  z.number().int().positive().default(32_000).describe("Characters of context in its whole prompt."),
);

const MAX_SUBTASKS = 16;

const Answer = z.object({
  subtasks: z
    .array(
      z.object({
        id: z.coerce.string(),
        title: z.string(),
        description: z.string().default(""),
        files: OptionalStrings,
        depends_on: z.array(z.coerce.string()).default([]),
        estimated_lines: z.number().optional(),
        defines: OptionalStrings,
        uses: OptionalStrings,
      }),
    )
    .max(MAX_SUBTASKS)
    .superRefine((subtasks, context) => {
      for (const { message, path } of Subtasks.safeParse(subtasks).error?.issues ?? [])
        context.addIssue({ code: "custom", message, path });
    })
    .default([]),
  ...Question,
});

const plansOrAsks = ({ subtasks, question }: z.infer<typeof Answer>): boolean =>
  subtasks.length > 0 || Boolean(question);

export default {
  name: "decomposer",
  apiVersion: 1,
  description: "Splits an epic into subtasks that fit the size limit, or leaves a small one whole.",
  needs: ["models", "roles"],
  settings: [VOTING, COMPACT_ABOVE, PROMPT_CEILING],
  apply(forge) {
    const shape = { asked: z.number(), distinct: z.number(), unanimous: z.boolean(), collapsed: z.boolean() };
    forge.addEvent(
      "decomposer_vote",
      z.object(shape).describe("Several plans were sampled, and the most common one was chosen."),
    );
    forge.provide(
      "decomposer",
      () => async (plan, faults, context) => (await decompose(forge, plan, faults, context)).subtasks,
    );
    forge.hooks.plan.tapPromise({ name: "decomposer", stage: STAGE.plan.decomposer }, async (plan, context) =>
      plan.subtasks.length > 0 ? undefined : decompose(forge, plan, [], context),
    );
    // After the modules have added their context, and before the task itself is.
    forge.hooks.prompt.tap({ name: "decomposer", stage: STAGE.prompt.trim }, ({ role, sections }) => {
      if (role !== "decomposer") return undefined;
      const compact = sections.map(({ title, text }) => ({ title, text: clip(text, forge.setting(COMPACT_ABOVE)) }));
      const share = Math.min(
        1,
        forge.setting(PROMPT_CEILING) / compact.reduce((sum, { text }) => sum + text.length, 1),
      );
      return {
        sections: compact.map(({ title, text }) => ({ title, text: clip(text, Math.ceil(text.length * share)) })),
      };
    });
  },
} satisfies Plugin;

async function decompose(
  forge: Forge,
  { epic, intake, base, budget, notes, findings, oversize }: Plan,
  faults: string[],
  context: TapContext,
): Promise<{ subtasks: Subtask[]; intake?: Intake }> {
  const level = await getTeamLevel(forge);
  if (!level) return { subtasks: [] };
  const sections = [{ title: "Faults of your last plan", text: faults.join("\n") }];
  // Intake is folded into the first plan's call.
  const fields: typeof Answer = intake ? Answer : IntakeAnswer.extend(Answer.shape);
  const schema = fields.refine(plansOrAsks, { path: ["subtasks"], error: "Give at least one subtask." });
  if (!intake) sections.push({ title: "Before you plan", text: (await forge.use("roles")).get("intake").prompt });
  if (oversize) {
    const stat = await forge.repository.git(["diff-tree", "-r", "--stat", base, oversize.commit]);
    sections.push({
      title: "Too large",
      text: `This subtask came to ${oversize.lines} lines. Cut it, and only it, into at least 2. If it can't be cut into parts that each pass the tests, answer with one.\n${stat}`,
    });
  }
  const prompt = { epic, subtask: oversize?.subtask, commit: base, budget, notes, findings, sections };
  const { samples = level === "strict" ? 3 : 1 } = forge.setting(VOTING);
  const { winner, answers, ...tally } = await poll(
    forge,
    { role: "decomposer", prompt, schema },
    { samples, keyOf: ({ subtasks }) => JSON.stringify(subtasks.map(({ files }) => files.toSorted().join()).sort()) },
    context,
  );
  if (samples > 1) context.emit({ type: "decomposer_vote", ...tally, distinct: answers.length });
  // A model that could make a plan has understood enough, whatever else it wonders.
  if (winner?.question && winner.subtasks.length === 0)
    throw new EpicStopped(questionOutcome("planner", [winner.question]));
  return { subtasks: winner?.subtasks ?? [], intake: intake ?? IntakeAnswer.parse(winner ?? {}) };
}
