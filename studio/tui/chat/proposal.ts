import { Epic } from "forge-agent";
import { z } from "zod";
import { Kind } from "#kernel";
import { idFrom, shorten } from "#shared";
import { colorize, indent, sanitizeLine, sanitizeText } from "../../cli/terminal.js";

const TITLE_LENGTH = 72;
const SMALL_PROJECT_FILES = 3;

export const Proposal = z.object({
  title: z.string().trim().min(1).describe("One short line, in the imperative"),
  description: z.string().default("").describe("All that a worker needs: it won't see this conversation"),
  kind: Kind.default("feature"),
  acceptance: z.array(z.string()).default([]).describe("What a test can show once it is built"),
  files: z.array(z.string()).default([]).describe("Source files to add or change, without tests and manifests"),
  changes_tests: z.array(z.string()).default([]).describe("Existing test files whose expectations must change"),
});
export type Proposal = z.infer<typeof Proposal>;

/** Makes a proposal from the user's own text, for when no model drafted one. */
export function proposalFromText(description: string): Proposal {
  const [line = ""] = description.split("\n");
  return Proposal.parse({ title: shorten(line, TITLE_LENGTH), description });
}

/** A small new project is built as one subtask, since it has no structure to split along yet. */
export function proposalToEpic({ files, ...proposal }: Proposal, isNew: boolean, taken: Iterable<string>): Epic {
  const id = idFrom(proposal.title, taken);
  const isWhole = isNew && files.length > 0 && files.length <= SMALL_PROJECT_FILES;
  const subtasks = isWhole ? [{ id, title: proposal.title, files }] : [];
  return Epic.parse({ ...proposal, id, title: sanitizeLine(proposal.title), subtasks });
}

/** Formats everything that the user is asked to confirm. */
export function formatProposal({ title, kind, description, acceptance, files, changes_tests }: Proposal): string {
  const lines = [
    description !== title && description,
    ...acceptance.map((line) => `- ${line}`),
    files.length > 0 && `Files: ${files.join(", ")}`,
    changes_tests.length > 0 && `May change what these tests expect: ${changes_tests.join(", ")}`,
  ].flatMap((line) => (line ? indent(sanitizeText(line), "  ") : []));
  return [`${colorize("bold", sanitizeLine(title))} (${kind})`, ...lines].join("\n");
}
