import { posix } from "node:path";
import type { RecipeRules, Tree } from "forge-agent";
import { listCommands } from "./shell.js";
import { readTaskScripts } from "./sources/task-files.js";

/** `prepare` is any other step, such as one that generates or builds. A `refused` one never runs. */
export interface Verdict {
  kind: "install" | "prepare" | "test" | "refused";
  runsMore: boolean;
  /** The step, and every script that it leads to. */
  scripts: string[];
}

/** The rules of the project's own language, and those of every language, which can all follow a script. */
export interface Languages {
  own: RecipeRules;
  all: readonly RecipeRules[];
}

const SHELLS = ["sh", "bash", "zsh"];
/** These act on the machine, or on another one. */
const OUTWARD_PROGRAM =
  /^(sudo|apt(-get)?|brew|docker(-compose)?|kubectl|helm|ssh|scp|rsync|curl|wget|gh|aws|gcloud|az)$/;
/** As a program, a subcommand or a task: `twine upload`, `npm run docs:deploy`, `gradle publishPlugins`. */
const OUTWARD_VERB = /(^|[-_:.])(publish|deploy|release|releaser|upload|push|login)($|[-_:.A-Z])/;

function reachesOutward([program = "", ...args]: readonly string[]): boolean {
  const name = posix.basename(program);
  if (["echo", "printf"].includes(name)) return false;
  // A later path is data, such as tests/test_upload.py. The first may be the script that an interpreter runs.
  const names = args.map((word, at) => (at === 0 && /\.\w+$/.test(word) ? posix.basename(word) : word));
  const verbs = names.filter((word) => !word.startsWith("-") && !/[/=]/.test(word));
  return OUTWARD_PROGRAM.test(name) || [name, ...verbs].some((word) => OUTWARD_VERB.test(word));
}

/** The scripts that a command runs in turn: a shell script of the tree, `sh -c`, or a Make or just target. */
async function readCalledScripts(words: readonly string[], tree: Tree): Promise<string[]> {
  const [program = "", ...args] = words;
  const isShell = SHELLS.includes(program);
  const operand = args.find((word) => !word.startsWith("-")) ?? "";
  if (isShell && args.some((word) => /^-\w*c$/.test(word))) return [operand];
  const path = posix.normalize(isShell ? operand : program);
  const text = isShell || program.includes("/") ? await tree.read(path) : null;
  if (text === null) return readTaskScripts(words, tree);
  return isShell || /^#!.*\b(ba|z)?sh\b/.test(text) ? [text] : [];
}

/** Decides what a step is for, by every command that it leads to. `tree` holds the folder in which it runs. */
export async function classify(script: string, tree: Tree, languages: Languages): Promise<Verdict> {
  const kinds = new Set<Verdict["kind"]>();
  const seen = new Set<string>();
  let runsMore = false;

  async function visit(text: string, isInTest: boolean): Promise<void> {
    if (seen.has(text)) return;
    seen.add(text);
    for (const words of listCommands(text)) {
      if (reachesOutward(words)) kinds.add("refused");
      const answers = await Promise.all(languages.all.map((rules) => rules.readCommand(words, tree)));
      const own = answers[languages.all.indexOf(languages.own)];
      if (own?.kind) kinds.add(own.kind);
      else if (answers.some((facts) => facts?.kind === "install")) kinds.add("install");
      // The outermost test command knows best: what `npm test` calls is no more than `npm test`.
      runsMore ||= !isInTest && Boolean(own?.runsMore);
      const isKnown = answers.some(Boolean);
      const called = isKnown ? answers.flatMap((facts) => facts?.runs ?? []) : await readCalledScripts(words, tree);
      for (const next of called) await visit(next, isInTest || own?.kind === "test");
    }
  }

  await visit(script, false);
  const kind = (["refused", "test", "install"] as const).find((one) => kinds.has(one)) ?? "prepare";
  return { kind, runsMore, scripts: [...seen] };
}
