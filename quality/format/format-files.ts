import { posix } from "node:path";
import { type Change, type FileChange, type Formatter, StepFailed, type Workspace } from "forge-agent";
import { readText, whyNotRun, writeText } from "#kit";
import { formatOwnLines } from "./own-lines.js";

/** Texts by path. */
type Texts = Map<string, string>;

const SAMPLES = 12;
const CLEAN_SHARE = 0.8;

/** The new text of each of `files` that the formatters change. `workspace` is a scratch copy, which this writes to. */
export async function formatFiles(
  workspace: Workspace,
  formatters: readonly Formatter[],
  { base }: Change,
  files: readonly FileChange[],
): Promise<Texts> {
  const chain: Formatter[] = [];
  for (const formatter of formatters)
    chain.push(formatter.unconfirmed ? await limitToUsedKinds(workspace, formatter, files) : formatter);
  const selected = new Set(chain.flatMap((formatter) => formatter.select(files.map(({ path }) => path))));
  const own = files.filter(({ path }) => selected.has(path));

  const written: Texts = new Map(own.map(({ path, after }) => [path, after ?? ""]));
  const { texts: formatted } = await run(workspace, chain, written);
  const altered = own.filter(({ path }) => formatted.get(path) !== written.get(path));

  const originals: Texts = new Map();
  for (const { path, movedFrom, before } of altered) {
    const text = movedFrom ? await base.read(movedFrom) : before;
    if (text !== null) originals.set(path, text);
  }
  const atBase = await run(workspace, chain, originals);

  const results: Texts = new Map();
  const partial: Texts = new Map();
  for (const { path, after, changedLines } of altered) {
    const [whole = "", formattedBase] = [formatted.get(path), atBase.texts.get(path)];
    const wasFormatted = !atBase.failed && formattedBase === originals.get(path);
    if (formattedBase === undefined || wasFormatted) results.set(path, whole);
    else {
      const text = formatOwnLines({ text: after ?? "", changedLines, formatted: whole, formattedBase });
      if (text !== after) partial.set(path, text);
    }
  }
  const again = await run(workspace, chain, partial);
  for (const [path, text] of partial) if (again.texts.get(path) === formatted.get(path)) results.set(path, text);
  return results;
}

/** Limits an unconfirmed formatter to the file types that it leaves unchanged at the base. */
async function limitToUsedKinds(
  workspace: Workspace,
  formatter: Formatter,
  files: readonly FileChange[],
): Promise<Formatter> {
  const { tree } = workspace;
  const kinds = new Set(formatter.select(files.map(({ path }) => path)).map(posix.extname));
  const samples: Texts = new Map();
  for (const kind of kinds) {
    const all = tree.paths.filter((path) => posix.extname(path) === kind && tree.size(path));
    const stride = Math.ceil(all.length / SAMPLES);
    for (const path of formatter.select(all.filter((_, at) => at % stride === 0))) {
      const text = await tree.read(path);
      if (text) samples.set(path, text);
    }
  }
  const { texts, failed } = await run(workspace, [formatter], samples).catch((error: unknown) =>
    error instanceof StepFailed ? { texts: samples, failed: true } : Promise.reject(error),
  );
  const isUsedFor = (path: string) => {
    const alike = [...samples.keys()].filter((other) => posix.extname(other) === posix.extname(path));
    const clean = alike.filter((other) => texts.get(other) === samples.get(other));
    return !failed && alike.length > 0 && clean.length >= alike.length * CLEAN_SHARE;
  };
  return { ...formatter, select: (paths) => formatter.select(paths).filter(isUsedFor) };
}

/** Passes texts through each formatter. It throws `StepFailed` where one hangs or isn't there. */
async function run(workspace: Workspace, chain: readonly Formatter[], given: Texts) {
  const texts = new Map(given);
  let failed = false;
  for (const formatter of chain) {
    const paths = formatter.select([...texts.keys()]);
    if (paths.length === 0) continue;
    for (const [path, text] of texts) await writeText(workspace, path, text);
    const ran = await formatter.format(workspace, paths);
    if (ran.timedOut || ran.exitCode === 127) throw new StepFailed(whyNotRun(formatter.name, ran));
    failed ||= ran.exitCode !== 0 && !formatter.failsOnChange;
    for (const path of paths) {
      const [input = "", output] = [texts.get(path), await readText(workspace, path)];
      if (output === undefined || !isIntact(input, output, ran.exitCode === 0)) continue;
      // Git stores line feeds where a checkout has carriage returns.
      texts.set(path, input.includes("\r\n") ? output : output.replaceAll("\r\n", "\n"));
    }
  }
  return { texts, failed };
}

/** A formatter may drop an unused import. One that failed may have been cut off as it wrote, so it may drop nothing. */
function isIntact(input: string, output: string, succeeded: boolean): boolean {
  const letters = (text: string) => text.replace(/[^\p{L}\p{N}]+/gu, "").length;
  return succeeded ? letters(output) >= letters(input) / 2 : letters(output) === letters(input);
}
