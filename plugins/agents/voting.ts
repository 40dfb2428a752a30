import { type Forge, type Prompt, setting, type TapContext } from "forge-agent";
import { z } from "zod";

export const VOTING = setting(
  "voting",
  z
    .strictObject({
      samples: z
        .number()
        .int()
        .min(1)
        .max(9)
        .optional()
        .describe("Plans that the decomposer samples. Unset: 1, or 3 in the strict profile."),
      temperature_step: z
        .number()
        .min(0)
        .max(1)
        .default(0.3)
        .describe("Added to the temperature when two samples are the same word for word."),
    })
    .prefault({}),
);

/** Used for a role that leaves its temperature to the provider. */
const ASSUMED_TEMPERATURE = 0.3;

interface Ballot<Answer> {
  samples: number;
  temperature_step: number;
  /** Asks once, with the role's temperature raised by this much. Undefined is an abstention. */
  sample(temperatureIncrease: number): Promise<Answer | undefined>;
  /** Answers with the same key agree. */
  keyOf(answer: Answer): string;
}

interface Tally<Answer> {
  /** The first of the answers with the most votes. */
  winner?: Answer;
  answers: Answer[];
  asked: number;
  unanimous: boolean;
  collapsed: boolean;
}

/** Stops as soon as a majority agrees. An exact repeat of an earlier answer doesn't count as another vote. */
export async function vote<Answer>({
  samples,
  temperature_step,
  sample,
  keyOf,
}: Ballot<Answer>): Promise<Tally<Answer>> {
  const distinct = new Map<string, Answer>();
  let asked = 0;
  let repeats = 0;
  const countVotes = (answer: Answer) =>
    [...distinct.values()].filter((other) => keyOf(other) === keyOf(answer)).length;
  while (asked < samples) {
    const answer = await sample(repeats * temperature_step);
    asked++;
    if (answer === undefined) continue;
    if (distinct.has(JSON.stringify(answer))) repeats++;
    distinct.set(JSON.stringify(answer), answer);
    if (countVotes(answer) * 2 > samples) break;
  }
  const answers = [...distinct.values()];
  const [winner] = answers.toSorted((a, b) => countVotes(b) - countVotes(a));
  return { winner, answers, asked, unanimous: new Set(answers.map(keyOf)).size <= 1, collapsed: repeats > 0 };
}

/** Puts one question to a role several times. */
export async function poll<Answer>(
  forge: Forge,
  question: { role: string; prompt: Partial<Prompt>; schema: z.ZodType<Answer> },
  ballot: Pick<Ballot<Answer>, "samples" | "keyOf">,
  context: TapContext,
): Promise<Tally<Answer>> {
  const [models, roles] = await Promise.all([forge.use("models"), forge.use("roles")]);
  const { temperature: own = ASSUMED_TEMPERATURE } = roles.get(question.role);
  const sample = (temperatureIncrease: number) =>
    models.ask(
      { ...question, temperature: temperatureIncrease > 0 ? Math.min(1, own + temperatureIncrease) : undefined },
      context,
    );
  return vote({ ...ballot, temperature_step: forge.setting(VOTING).temperature_step, sample });
}
