import { type Repository, readTree } from "forge-agent";
import { parseJson } from "#kernel";

export interface CommitStyle {
  conventional: boolean;
  /** The types that commitlint allows, if its config lists them. */
  types?: string[];
  /** How the subject starts, after any type. Unset if the history doesn't show. */
  firstLetter?: "upper" | "lower";
  maxLength: number;
}

export const CONVENTIONAL_PREFIX = /^([a-z]+)(\([^()]+\))?!?: /;
const STANDARD_TYPES = ["feat", "fix", "docs", "style", "refactor", "perf", "test", "build", "ci", "chore", "revert"];
const COMMITLINT_CONFIG = /^(\.commitlintrc(\.\w+)?|commitlint\.config\.\w+)$/;
const SUBJECT_LENGTH = 72;
const MAX_COMMITS = 40;
/** Fewer commits are not enough to show a convention. */
const MIN_COMMITS = 3;

/** The subjects of the latest commits that people wrote. Bots and Forge follow a style, and don't set it. */
export async function readRecentSubjects(repository: Repository, base: string): Promise<string[]> {
  const flags = ["--no-merges", "--no-show-signature", `--max-count=${MAX_COMMITS}`, "--format=%an%x00%s"];
  const log = await repository.git(["log", ...flags, "--invert-grep", "--grep=^Forge-", base, "--"]);
  const commits = log.split("\n").map((line) => line.split("\0"));
  return commits.flatMap(([author = "", subject]) => (subject && !author.endsWith("[bot]") ? subject : []));
}

/** The config may be code, which must not run outside the sandbox, so its text is only searched. */
async function readCommitlintConfig(repository: Repository, base: string): Promise<string | undefined> {
  const tree = await readTree(repository, base);
  const file = tree.paths.find((path) => COMMITLINT_CONFIG.test(path));
  if (file) return (await tree.read(file)) ?? "";
  return JSON.stringify(Object(parseJson((await tree.read("package.json")) ?? "")).commitlint);
}

const mostAre = (subjects: string[], test: (subject: string) => boolean): boolean =>
  subjects.length >= MIN_COMMITS && subjects.filter(test).length > subjects.length / 2;

export async function detectCommitStyle(repository: Repository, base: string): Promise<CommitStyle> {
  const [subjects, config] = await Promise.all([
    readRecentSubjects(repository, base),
    readCommitlintConfig(repository, base),
  ]);
  // A Go project's "net/http: …" has the same shape, so the types must be the usual ones.
  const hasType = (subject: string) => STANDARD_TYPES.includes(subject.match(CONVENTIONAL_PREFIX)?.[1] ?? "");
  const sentences = subjects.map((subject) => subject.replace(CONVENTIONAL_PREFIX, ""));
  const isUpper = config === undefined && mostAre(sentences, (sentence) => /^\p{Lu}/u.test(sentence));
  const isLower = config !== undefined || mostAre(sentences, (sentence) => /^\p{Ll}/u.test(sentence));
  const rule = (name: string, value: string) =>
    config?.match(new RegExp(`${name}[^]*?always["']?[\\s,-]*${value}`))?.[1];
  return {
    conventional: config !== undefined || mostAre(subjects, hasType),
    types: rule("type-enum", "\\[([^\\]]*)")?.match(/[\w-]+/g) ?? undefined,
    firstLetter: isUpper ? "upper" : isLower ? "lower" : undefined,
    maxLength: Math.min(SUBJECT_LENGTH, Number(rule("header-max-length", "(\\d+)") ?? SUBJECT_LENGTH)),
  };
}
