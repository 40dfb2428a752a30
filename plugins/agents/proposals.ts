import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { clip, digest, type Forge, isEvent, type JournalEvent, type TapContext } from "forge-agent";
import { z } from "zod";

const texts = z.array(z.string()).default([]);
const Proposal = z.object({
  title: z.string(),
  text: z.string(),
  lesson: z.string().optional(),
  epics: texts,
  models: texts,
  dates: texts,
});
type Proposal = z.infer<typeof Proposal>;

const EVENTS_READ = 20_000;
const FACTS_TOLD = 120;

/** What a proposal cites, in its lists or in its prose, that these events don't show. */
export function unfounded(
  { title, text, lesson, epics, models, dates }: Proposal,
  events: readonly JournalEvent[],
): string[] {
  const prose = `${title}\n${text}\n${lesson ?? ""}`;
  const known = (pick: (event: JournalEvent) => unknown) =>
    new Set(events.map(pick).filter((value) => typeof value === "string"));
  const [knownEpics, knownModels, knownDates] = [
    known(({ epic }) => epic),
    known(({ model }) => model),
    known(({ time }) => time.slice(0, 10)),
  ];
  const prefixes = new Set([...knownEpics].map((id) => id.replace(/\d+$/, "")));
  const epicsInProse = (prose.match(/\b[\w-]*[A-Za-z-]\d+\b/g) ?? []).filter((word) =>
    prefixes.has(word.replace(/\d+$/, "")),
  );
  const modelsInProse = (
    prose.match(/\b(?:gpt|claude|gemini|llama|qwen|mistral|deepseek|grok)-[\w.-]*\w/gi) ?? []
  ).filter((name) => /\d/.test(name));
  return [
    ...[...epics, ...epicsInProse].filter((id) => !knownEpics.has(id)).map((id) => `the epic ${id}`),
    ...[...models, ...modelsInProse]
      .filter((name) => ![...knownModels].some((id) => id.toLowerCase().includes(name.toLowerCase())))
      .map((name) => `the model ${name}`),
    ...[...dates, ...(prose.match(/\b\d{4}-\d\d-\d\d\b/g) ?? [])]
      .filter((date) => !knownDates.has(date.slice(0, 10)))
      .map((date) => `the date ${date}`),
  ].filter((fault, index, all) => all.indexOf(fault) === index);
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
  await mkdir(join(forge.stateFolder, "evolution"), { recursive: true });
  for (const proposal of answer?.proposals ?? []) {
    const faults = unfounded(proposal, events);
    const name = [
      ...(proposal.title.toLowerCase().match(/[a-z0-9]{1,20}/g) ?? []).slice(0, 6),
      digest(proposal).slice(0, 6),
    ].join("-");
    const file = join("evolution", `${name}${faults.length > 0 ? ".invalid" : ""}.md`);
    const verdict = faults.length > 0 ? `Invalid: the journal doesn't bear out ${faults.join(", ")}.\n\n` : "";
    await writeFile(join(forge.stateFolder, file), `# ${proposal.title}\n\n${verdict}${proposal.text}\n`);
    held[faults.length > 0 ? "invalid" : "proposals"].push(join(".forge", file));
    if (faults.length === 0 && proposal.lesson && forge.has("memory"))
      (await forge.use("memory")).addLesson({ text: proposal.lesson, source: "retrospective" });
  }
  context.emit({
    type: "retrospective_held",
    ...held,
    notice: held.proposals.length > 0 ? `retrospective: see ${held.proposals.join(", ")}` : undefined,
  });
  return held;
}
