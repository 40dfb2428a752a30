import { clip, digest, type Forge, isEvent, type JournalEvent, type TapContext } from "forge-agent";
import { idFrom } from "forge-agent/api";
import { z } from "zod";
import { leaveFile, Texts } from "./team.js";

const Proposal = z.object({
  title: z.string(),
  text: z.string(),
  lesson: z.string().optional(),
  epics: Texts,
  models: Texts,
  dates: Texts,
});
type Proposal = z.infer<typeof Proposal>;

const EVENTS_READ = 20_000;
const FACTS_TOLD = 120;

const NUMBERED_WORD = /\b[\w-]*[A-Za-z-]\d+\b/g;
const MODEL_NAME = /\b(?:gpt|claude|gemini|llama|qwen|mistral|deepseek|grok)-[\w.-]*\w/gi;
const DATE = /\b\d{4}-\d\d-\d\d\b/g;

/** What a proposal cites, in its lists or in its prose, that these events don't show. */
function unfounded({ title, text, lesson, ...listed }: Proposal, events: readonly JournalEvent[]): string[] {
  const inProse = (pattern: RegExp) => `${title}\n${text}\n${lesson ?? ""}`.match(pattern) ?? [];
  const known = (pick: (event: JournalEvent) => unknown) =>
    [...new Set(events.map(pick))].filter((value) => typeof value === "string");
  const epics = known(({ epic }) => epic);
  // The facts name the worker where it has no model.
  const models = known(({ model, worker }) => model ?? worker).map((id) => id.toLowerCase());
  const dates = known(({ time }) => time.slice(0, 10));

  const seriesOf = (id: string) => id.replace(/\d+$/, "");
  const looksLikeEpic = (word: string) => epics.some((id) => seriesOf(id) === seriesOf(word));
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

function factOf(event: JournalEvent): string[] {
  const said = (text: string) => [clip(`${event.time.slice(0, 10)} ${event.epic}: ${text}`, 400)];
  if (isEvent(event, "epic_outcome")) return said(`${event.kind} (${event.cause}). ${event.message}`);
  if (isEvent(event, "completion_mismatch"))
    return said(`false claim by ${event.model ?? event.worker}. ${event.message}`);
  if (!isEvent(event, "attempt_finished") || event.verdict === "pass") return [];
  return said(`attempt rejected for ${[...new Set(event.result.findings.map(({ code }) => code))].join(", ")}`);
}

/** Holds one retrospective, and names the files that it wrote. Nothing, where there is no past. */
export async function propose(
  forge: Forge,
  context: TapContext,
): Promise<{ proposals: string[]; invalid: string[] } | undefined> {
  const events = [...forge.journal.events({ after: Math.max(0, forge.journal.lastSeq - EVENTS_READ) })];
  const facts = events.flatMap(factOf).slice(-FACTS_TOLD);
  if (facts.length === 0) return undefined;
  const prompt = { sections: [{ title: "What the journal shows", text: facts.join("\n") }] };
  const answer = await (await forge.use("models")).ask(
    { role: "retrospective", prompt, schema: z.object({ proposals: z.array(Proposal).max(5) }) },
    context,
  );
  const held = { proposals: [] as string[], invalid: [] as string[] };
  for (const proposal of answer?.proposals ?? []) {
    const faults = unfounded(proposal, events);
    const isSound = faults.length === 0;
    const file = `evolution/${idFrom(proposal.title, [])}-${digest(proposal).slice(0, 6)}${isSound ? "" : ".invalid"}.md`;
    const verdict = isSound ? "" : `Invalid: the journal doesn't bear out ${faults.join(", ")}.\n\n`;
    await leaveFile(forge, file, `# ${proposal.title}\n\n${verdict}${proposal.text}\n`);
    held[isSound ? "proposals" : "invalid"].push(`.forge/${file}`);
    if (isSound && proposal.lesson && forge.has("memory"))
      (await forge.use("memory")).addLesson({ text: proposal.lesson, source: "retrospective" });
  }
  context.emit({
    type: "retrospective_held",
    ...held,
    notice: held.proposals.length > 0 ? `retrospective: see ${held.proposals.join(", ")}` : undefined,
  });
  return held;
}
