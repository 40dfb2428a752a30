import type { Check, CheckedFile, Forge } from "forge-agent";
import { type Change, Finding, finding, type NotChecked } from "forge-agent";
import { z } from "zod";
import { listSome, MAX_TEXT_BYTES, messageOf } from "#kernel";
import type { CheckResult, CheckTask } from "./check-task.js";

const RUNNER = new URL("./run-checks.js", import.meta.url).href;
/** Characters of source in one task: small enough to spread evenly, large enough to be worth sending. */
const SHARD_SIZE = 150_000;

/** Runs a group of checks as one task of the pool. Resolves to one result for each check, in their order. */
type RunGroup = (group: Check[], input: Pick<CheckTask, "files" | "facts">) => Promise<CheckResult[]>;

/** Runs checks in the thread pool. A check that throws or hangs gets a finding that makes the verdict `unknown`. */
export async function runInPool(
  forge: Forge,
  checks: readonly Check[],
  change: Change,
  signal: AbortSignal,
): Promise<{ findings: Finding[]; notChecked: NotChecked[] }> {
  const files = change.files.map(
    (file): CheckedFile => ({ ...file, role: forge.roleOf(file.path), generated: forge.isGenerated(file.path) }),
  );
  const run = await createGroupRunner(forge, change, signal);

  // The per-file checks run together on each shard, so that a file is parsed once for all of them.
  const perFile = checks.filter((check) => check.perFile);
  const shards = perFile.length > 0 ? splitIntoShards(files) : [];
  const byShard = Promise.all(shards.map((shard) => run(perFile, { files: shard })));
  const collectResults = async (check: Check): Promise<CheckResult[]> => {
    if (!check.perFile) return run([check], { files });
    const results = (await byShard).flatMap((shard) => shard[perFile.indexOf(check)] ?? []);
    const facts = results.flatMap((result) => result.facts);
    return facts.length > 0 ? [...results, ...(await run([check], { files: [], facts }))] : results;
  };

  const findings = await Promise.all(checks.map(async (check) => toFindings(check, await collectResults(check))));
  return { findings: findings.flat(), notChecked: listUnread(files) };
}

async function createGroupRunner(forge: Forge, change: Change, signal: AbortSignal): Promise<RunGroup> {
  const source = { cwd: forge.repository.root, before: change.base.id, after: change.head.id };
  const parser = forge.has("parser") ? await forge.use("parser") : undefined;
  return async (group, given) => {
    const runningIndex = new Int32Array(new SharedArrayBuffer(4));
    const input: CheckTask = { ...given, checks: group, source, parser, runningIndex };
    const limits = { seconds: forge.secondsFor("check"), signal };
    try {
      return await forge.pool.run<CheckResult[]>({ module: RUNNER, name: "runChecks", input }, limits);
    } catch (error) {
      signal.throwIfAborted();
      // The thread died or timed out. The check that was running takes the blame.
      const errorAt = (index: number) => (index === runningIndex[0] ? messageOf(error) : undefined);
      return group.map((_, index) => ({ findings: [], facts: [], error: errorAt(index) }));
    }
  };
}

function toFindings({ name }: Check, results: CheckResult[]): Finding[] {
  const parsed = z.array(Finding).safeParse(results.flatMap(({ findings }) => findings));
  const findings = parsed.data ?? [];
  const malformed = parsed.error && `its findings are malformed. ${z.prettifyError(parsed.error)}`;
  const error = results.find((result) => result.error)?.error ?? malformed;
  if (error) {
    const message = `The check ${name} failed: ${error}. Fix it, or disable its plugin.`;
    findings.unshift(finding("check_crashed", "unknown", message));
  }
  return findings.map((one) => ({ ...one, check: name }));
}

const PATHS_NAMED = 5;

function listUnread(files: readonly CheckedFile[]): NotChecked[] {
  const unread = files.filter(({ size, after }) => size !== undefined && after === null);
  const isLarge = ({ size = 0 }: CheckedFile) => size > MAX_TEXT_BYTES;
  const notChecked = unread
    .filter(isLarge)
    .map(({ path }) => ({ what: `static checks of ${path}`, why: `it is over ${MAX_TEXT_BYTES / 1e6} MB` }));
  const binary = unread.filter((file) => !isLarge(file)).map(({ path }) => path);
  if (binary.length > 0)
    notChecked.push({ what: `static checks of ${listSome(binary, PATHS_NAMED)}`, why: "binary files are not read" });
  return notChecked;
}

function splitIntoShards(files: readonly CheckedFile[]): CheckedFile[][] {
  const shards: CheckedFile[][] = [];
  let size = Infinity;
  for (const file of files) {
    if (size > SHARD_SIZE) {
      shards.push([]);
      size = 0;
    }
    shards.at(-1)?.push(file);
    size += (file.before?.length ?? 0) + (file.after?.length ?? 0);
  }
  return shards;
}
