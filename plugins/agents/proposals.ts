import { clip, type Forge, isEvent, type JournalEvent, type TapContext } from "forge-agent";
import { z } from "zod";
import { digest } from "#kernel";
import { idFrom } from "#shared";
import { OptionalStrings, writeStateFile } from "./team.js";

const Proposal = z.object({
  title: z.string(),
  text: z.string(),
  lesson: z.string().optional(),
  epics: OptionalStrings,
  models: OptionalStrings,
  dates: OptionalStrings,
});
type Proposal = z.infer<typeof Proposal>;

const MAX_EVENTS = 20_000;
const MAX_FACTS = 120;

const NUMBERED_WORD = /\b[\w-]*[A-Za-z-]\d+\b/g;
const MODEL_NAME = /\b(?:gpt|claude|gemini|llama|qwen|mistral|deepseek|grok)-[\w.-]*\w/gi;
const DATE = /\b\d{4}-\d\d-\d\d\b/g;

/** What a proposal cites, in its lists or in its prose, that these events don't show. */
function findUnsupportedCitations(
  { title, text, lesson, ...listed }: Proposal,
  events: readonly JournalEvent[],
): string[] {
  const inProse = (pattern: RegExp) => `${title}\n${text}\n${lesson ?? ""}`.match(pattern) ?? [];
  const known = (pick: (event: JournalEvent) => unknown) =>
    [...new Set(events.map(pick))].filter((value) => typeof value === "string");
  const epics = known(({ epic }) => epic);
  // The facts name the worker if it has no model.
  const models = known(({ model, worker }) => model ?? worker).map((id) => id.toLowerCase());
  const dates = known(({ time }) => time.slice(0, 10));

  const withoutNumber = (id: string) => id.replace(/\d+$/, "");
  const looksLikeEpic = (word: string) => epics.some((id) => withoutNumber(id) === withoutNumber(word));
  const faults = [
    ...[...listed.epics, ...inProse(NUMBERED_WORD).filter(looksLikeEpic)]
      .filter((id) => !epics.includes(id))
      .map((id) => `the epic ${id}`),
    ...[...listed.models, ...inProse(MODEL_NAME).filter((name) => /\d/.test(name))]
      .filter((name) => !models.some((id) => id.includes(name.toLowerCase())))
      .map((name) => `the model ${name}`),
    ...[...listed.dates, ...inProse(DATE)]
      .filter((date) => !dates.includes(date.slice(0, 10)))
      .map((date) => `the date ${date}`),
  ];
  return [...new Set(faults)];
}

function describeEvent(event: JournalEvent): string[] {
  const fact = (text: string) => [clip(`${event.time.slice(0, 10)} ${event.epic}: ${text}`, 400)];
  if (isEvent(event, "epic_outcome")) return fact(`${event.kind} (${event.cause}). ${event.message}`);
  if (isEvent(event, "completion_mismatch"))
    return fact(`false claim by ${event.model ?? event.worker}. ${event.message}`);
  if (!isEvent(event, "attempt_finished") || event.verdict === "pass") return [];
  return fact(`attempt rejected for ${[...new Set(event.result.findings.map(({ code }) => code))].join(", ")}`);
}

/** Runs one retrospective, and returns the files that it wrote. Undefined if the journal has no history. */
export async function propose(
  forge: Forge,
  context: TapContext,
): Promise<{ proposals: string[]; invalid: string[] } | undefined> {
  const events = [...forge.journal.events({ after: Math.max(0, forge.journal.lastSeq - MAX_EVENTS) })];
  const facts = events.flatMap(describeEvent).slice(-MAX_FACTS);
  if (facts.length === 0) return undefined;
  const prompt = { sections: [{ title: "What the journal shows", text: facts.join("\n") }] };
  const answer = await (await forge.use("models")).ask(
    { role: "retrospective", prompt, schema: z.object({ proposals: z.array(Proposal).max(5) }) },
    context,
  );
  const written = { proposals: [] as string[], invalid: [] as string[] };
  for (const proposal of answer?.proposals ?? []) {
    const faults = findUnsupportedCitations(proposal, events);
    const isValid = faults.length === 0;
    const file = `evolution/${idFrom(proposal.title, [])}-${digest(proposal).slice(0, 6)}${isValid ? "" : ".invalid"}.md`;
    const verdict = isValid ? "" : `Invalid: the journal doesn't mention ${faults.join(", ")}.\n\n`;
    await writeStateFile(forge, file, `# ${proposal.title}\n\n${verdict}${proposal.text}\n`);
    written[isValid ? "proposals" : "invalid"].push(`.forge/${file}`);
    if (isValid && proposal.lesson && forge.has("memory"))
      (await forge.use("memory")).addLesson({ text: proposal.lesson, source: "retrospective" });
  }
  context.emit({
    type: "retrospective_held",
    ...written,
    notice: written.proposals.length > 0 ? `retrospective: see ${written.proposals.join(", ")}` : undefined,
  });
  return written;
}
