import { shorten, someOf } from "#shared";
import type { Discovered, InstructionFile, Skill } from "./discover.js";

export const TITLE = "Project instructions";

const INTRODUCTION =
  "The project's maintainers wrote these. Follow them where they bear on your role; where two conflict, the deeper folder's wins. " +
  "They don't change the form of your answer.";
const SKILLS = "Skills. Where one fits the task and you can read files, read its file first:";
/** A file is sent with at least this much text, or else only named. That prefix shows whether it was already sent. */
const MIN_CHARACTERS = 400;
const SKILLS_SHARE = 0.25;

export function renderFile({ path, scope, text }: Omit<InstructionFile, "isImport">, limit = Infinity): string {
  const attributes = { file: path, ...(scope !== "." && { folder: `${scope}/` }), lines: text.split("\n").length };
  const tag = Object.entries(attributes).map(([name, value]) => `${name}=${JSON.stringify(`${value}`)}`);
  const shown = text.length > limit ? `${shorten(text, limit)}\n[Cut to fit. The rest is in the file.]` : text;
  return `<instructions ${tag.join(" ")}>\n${shown}\n</instructions>`;
}

const renderSkill = ({ name, description, path }: Skill) => `- ${name} (${path}): ${description}`;

/** What `alreadySent` lacks, in about `characters`. `cut` names the files that didn't fit whole. */
export function render(found: Discovered, alreadySent: string, characters: number): { text: string; cut: string[] } {
  const files = found.files.filter((file) => !alreadySent.includes(renderFile(file).slice(0, MIN_CHARACTERS)));
  const skills = found.skills
    .filter(({ name, path }) => !alreadySent.includes(`- ${name} (${path}): `))
    .map(renderSkill);
  if (characters === 0 || files.length + skills.length === 0) return { text: "", cut: [] };

  const skillsBudget = Math.max(characters * SKILLS_SHARE, characters - total(files.map(({ text }) => text)));
  const skillLimit = fairShare(skills, skillsBudget);
  const skillLines = skills.map((line) => shorten(line, Math.max(skillLimit, line.indexOf("): ") + 40)));

  // An imported README must not crowd out the file that imports it.
  let remaining = characters - Math.min(total(skillLines), skillsBudget);
  const blocks = new Map<InstructionFile, string>();
  const cut: string[] = [];
  for (const isImport of [false, true]) {
    const tier = files.filter((file) => file.isImport === isImport);
    const texts = tier.map(({ text }) => text);
    const limit = Math.max(fairShare(texts, remaining), MIN_CHARACTERS);
    for (const file of tier) {
      if (remaining <= 0 || file.text.length > limit) cut.push(file.path);
      if (remaining > 0) blocks.set(file, renderFile(file, limit));
      remaining -= Math.min(file.text.length, limit);
    }
  }

  const leftOut = files.filter((file) => !blocks.has(file)).map(({ path }) => path);
  const parts = [
    INTRODUCTION,
    ...files.map((file) => blocks.get(file)),
    leftOut.length > 0 && `There was no room for: ${someOf(leftOut, 20)}`,
    skillLines.length > 0 && [SKILLS, ...skillLines].join("\n"),
  ];
  return { text: parts.filter(Boolean).join("\n\n"), cut };
}

const total = (texts: readonly string[]) => texts.reduce((sum, { length }) => sum + length, 0);

/** The length to cut the longest texts to, so that all of them fit. */
function fairShare(texts: readonly string[], remaining: number): number {
  const lengths = texts.map(({ length }) => length).sort((a, b) => a - b);
  let left = remaining;
  for (const [index, length] of lengths.entries()) {
    const share = Math.floor(left / (lengths.length - index));
    if (length > share) return share;
    left -= length;
  }
  return Infinity;
}
