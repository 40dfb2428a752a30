import { z } from "zod";
import type { Check, CheckedFile } from "../contracts/check.js";
import { messageOf } from "../errors.js";
import { type Change, MAX_CHANGE_BYTES } from "../git/change.js";
import { MAX_TEXT_BYTES } from "../git/tree.js";
import type { Host } from "../host/host.js";
import { Finding, finding, type NotChecked } from "../schema/receipt.js";
import type { CheckResult, CheckTask } from "./check-task.js";
import { findLeaks } from "./secret-leaks.js";

const RUNNER = new URL("./run-checks.js", import.meta.url).href;
/** Characters of source in one task: small enough to spread evenly, large enough to be worth sending. */
const SHARD_SIZE = 150_000;

/** Runs checks in the pool. One that throws or hangs is named, and makes the verdict `unknown`. */
export async function runStaticChecks(
  host: Host,
  checks: readonly Check[],
  change: Change,
  signal: AbortSignal,
): Promise<{ findings: Finding[]; notChecked: NotChecked[] }> {
  if (change.oversized) return { findings: [refuseOversized(change.oversized)], notChecked: [] };
  const files = change.files.map(
    (file): CheckedFile => ({ ...file, role: host.roleOf(file.path), generated: host.isGenerated(file.path) }),
  );
  const source = { cwd: host.repository.root, before: change.base.id, after: change.head.id };
  const parser = host.services.has("parser") ? await host.use("parser") : undefined;
  const run = async (group: Check[], task: Pick<CheckTask, "files" | "facts">): Promise<CheckResult[]> => {
    const runningIndex = new Int32Array(new SharedArrayBuffer(4));
    const input: CheckTask = { ...task, checks: group, source, parser, runningIndex };
    const limits = { seconds: host.secondsFor("check"), signal };
    return host.pool
      .run<CheckResult[]>({ module: RUNNER, name: "runChecks", input }, limits)
      .catch((error: unknown) => {
        signal.throwIfAborted();
        return group.map((_, index) => ({
          findings: [],
          facts: [],
          error: index === runningIndex[0] ? messageOf(error) : undefined,
        }));
      });
  };
  const perFile = checks.filter((check) => check.perFile);
  const sharded = Promise.all(
    perFile.length > 0 ? splitIntoShards(files).map((shard) => run(perFile, { files: shard })) : [],
  );
  const resultsOf = async (check: Check): Promise<CheckResult[]> => {
    if (!check.perFile) return run([check], { files });
    const results = (await sharded).flatMap((shard) => shard[perFile.indexOf(check)] ?? []);
    const facts = results.flatMap((result) => result.facts);
    return facts.length > 0 ? [...results, ...(await run([check], { files: [], facts }))] : results;
  };
  const judged = checks.map(async (check) => {
    const results = await resultsOf(check);
    const found = z.array(Finding).safeParse(results.flatMap(({ findings }) => findings));
    const error =
      results.find((result) => result.error)?.error ??
      (found.error && `its findings are malformed. ${z.prettifyError(found.error)}`);
    const crash = error
      ? [
          finding(
            "check_crashed",
            "unknown",
            `The check ${check.name} failed: ${error}. Fix it, or disable its plugin.`,
          ),
        ]
      : [];
    return [...crash, ...(found.data ?? [])].map((one) => ({ ...one, check: check.name }));
  });
  return {
    findings: [...(await Promise.all(judged)).flat(), ...findLeaks(files, host.redactor)],
    notChecked: listUnread(files),
  };
}

export function refuseOversized({ path, size }: NonNullable<Change["oversized"]>): Finding {
  const limit = `the limit of ${MAX_CHANGE_BYTES / 1e6} MB`;
  const message =
    size > MAX_CHANGE_BYTES
      ? `${path} has ${Math.ceil(size / 1e6)} MB, which is over ${limit}. Delete it, ignore it, or keep it in Git LFS.`
      : `The new files together are over ${limit}. The largest is ${path}. Delete or ignore those that are build output.`;
  return finding("file_too_large", "fail", message, { check: "size", file: path });
}

function listUnread(files: readonly CheckedFile[]): NotChecked[] {
  const unread = files.filter(({ size, after }) => size !== undefined && after === null);
  const binary = unread.filter(({ size = 0 }) => size <= MAX_TEXT_BYTES).map(({ path }) => path);
  const more = binary.length > 5 ? ` and ${binary.length - 5} more` : "";
  return [
    ...unread
      .filter(({ size = 0 }) => size > MAX_TEXT_BYTES)
      .map(({ path }) => ({ what: `static checks of ${path}`, why: `it is over ${MAX_TEXT_BYTES / 1e6} MB` })),
    ...(binary.length > 0
      ? [{ what: `static checks of ${binary.slice(0, 5).join(", ")}${more}`, why: "binary files are not read" }]
      : []),
  ];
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
