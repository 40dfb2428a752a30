import { type Plugin, setting } from "forge-agent";
import { z } from "zod";
import { type CommitRequest, hasOwnTitle, withIntake } from "#kernel";
import { disarmCommit, sanitizeText } from "#shared";
import { CONVENTIONAL_PREFIX, type CommitStyle, detectCommitStyle, readRecentSubjects } from "./commit-style.js";

const COMMIT = setting(
  "commit",
  z
    .strictObject({
      style: z
        .enum(["auto", "conventional", "plain"])
        .default("auto")
        .describe("`auto` uses Conventional Commits if the history or a commitlint config does."),
      signoff: z.boolean().default(false).describe("Add a Signed-off-by line with your name."),
    })
    .prefault({}),
);

/** Anyone can write an issue, so its words may not close other issues or skip CI. */
const IMPORTED_ID = /^G[HL]-\d+$/;
const BODY_WIDTH = 72;
const SUBJECTS_SHOWN = 8;

const oneLine = (text: string): string => sanitizeText(text).replace(/\s+/g, " ").trim();

/** Shortens a sentence at the end of a clause if possible, and otherwise between words. */
function truncateSentence(sentence: string, maxLength: number): string {
  if (sentence.length <= maxLength) return sentence;
  const start = sentence.slice(0, maxLength + 1);
  const clause =
    start.match(/^(.{20,})(?:[,;:] | \(| - )/)?.[1] ??
    start.match(/^(.{20,}) (?:so|because|which|when|where|instead|and|but) /)?.[1];
  return clause ?? start.match(/^(.+) /)?.[1] ?? [...sentence].slice(0, maxLength).join("");
}

function withFirstLetter(sentence: string, { firstLetter }: CommitStyle): string {
  // A name from the code, such as `parseAmount` or README.md, keeps its case.
  if (!firstLetter || !/^\p{L}\p{Ll}*( |$)/u.test(sentence)) return sentence;
  const first = firstLetter === "upper" ? sentence.charAt(0).toUpperCase() : sentence.charAt(0).toLowerCase();
  return first + sentence.slice(1);
}

/** The user's title if it fits, else the planner's subject, else the task's first sentence. */
function wordsForSubject({ epic, intake }: CommitRequest, { maxLength }: CommitStyle): string {
  if (hasOwnTitle(epic) && epic.title.length <= maxLength) return epic.title;
  const task = hasOwnTitle(epic) ? epic.title : epic.description;
  return intake?.commit?.subject.trim() || intake?.title || (task.split(/(?<=\w{2}[.!?])\s|\n/)[0] ?? task);
}

function writeSubject(request: CommitRequest, style: CommitStyle): string {
  const words = oneLine(wordsForSubject(request, style)).replace(/(?<!\.)\.$/, "");
  if (!style.conventional) return truncateSentence(withFirstLetter(words, style), style.maxLength);

  const { kind } = withIntake(request.epic, request.intake);
  const [written = "", writtenType = ""] = words.match(CONVENTIONAL_PREFIX) ?? [];
  const wanted = [writtenType, kind === "feature" ? "feat" : kind, "chore"].filter(Boolean);
  const type = wanted.find((one) => style.types?.includes(one) ?? true) ?? style.types?.[0];
  const prefix = type === writtenType ? written : `${type}: `;
  return (
    prefix + truncateSentence(withFirstLetter(words.slice(written.length), style), style.maxLength - prefix.length)
  );
}

/** The planner's account of why, else the task itself unless the subject says it all. */
async function writeBody({ epic, intake, subtasks }: CommitRequest, subject: string): Promise<string> {
  const isInSubject = (text: string) => subject.toLowerCase().includes(oneLine(text).toLowerCase().replace(/\.$/, ""));
  const task = [hasOwnTitle(epic) ? epic.title : "", epic.description].filter((text) => !isInSubject(text));
  const why = intake?.commit?.body.trim() || task.join("\n\n");
  const steps = subtasks.length > 1 ? subtasks.map(({ id, title }) => `- ${oneLine(title || id)}`) : [];
  const { default: wrap } = await import("wrap-ansi");
  return wrap(sanitizeText(`${why.trim()}\n\n${steps.join("\n")}`), BODY_WIDTH, { trim: false })
    .replace(/ +$/gm, "")
    .replace(/^ (?! )/gm, "");
}

export default {
  name: "commit-message",
  apiVersion: 1,
  description: "Writes the message of the commit that lands, in the repository's style.",
  settings: [COMMIT],
  apply(forge) {
    forge.provide("commit-message", () => async (request) => {
      const { style: chosen, signoff } = forge.setting(COMMIT);
      const detected = await detectCommitStyle(forge.repository, request.base);
      const style = {
        ...detected,
        conventional: chosen === "auto" ? detected.conventional : chosen === "conventional",
      };
      if (style.conventional && !detected.conventional) style.firstLetter = "lower";
      const subject = writeSubject(request, style);
      const { name, email } = await forge.repository.author();
      const trailers = signoff ? [`Signed-off-by: ${name} <${email}>`] : [];
      const { id, title, description } = request.epic;
      const usersOwn = IMPORTED_ID.test(id) ? "" : `${title}\n${description}`;
      const body = await writeBody(request, subject);
      return { subject: disarmCommit(subject, usersOwn), body: disarmCommit(body, usersOwn), trailers };
    });
    forge.hooks.prompt.tapPromise("commit-message", async ({ role, commit, sections }) => {
      if (!commit || !["decomposer", "intake"].includes(role) || forge.setting(COMMIT).style !== "auto") return;
      const subjects = (await readRecentSubjects(forge.repository, commit)).slice(0, SUBJECTS_SHOWN);
      sections.push({ title: "Recent commit subjects, to show the project's style", text: subjects.join("\n") });
    });
  },
} satisfies Plugin;
