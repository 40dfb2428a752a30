import { existsSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { basename, join } from "node:path";
import { Epic, type Repository, UsageError } from "forge-agent";
import { z } from "zod";
import { tryGit } from "#kernel";
import { idFrom } from "#shared";
import { type LocatedValue, parseJsonValues, readText, validateValue } from "../json-file.js";

/** The only fields that are read. Patches, hints and test names are dropped here, so they can't reach the agent. */
const Instance = z.object({
  instance_id: z.string().min(1),
  repo: z.string().regex(/^\w[\w.-]*\/(?!\.+$)[\w.-]+$/, "is not OWNER/NAME"),
  base_commit: z.string().regex(/^[0-9a-f]{7,64}$/i, "is not the id of a commit"),
  problem_statement: z
    .string()
    .trim()
    .min(1)
    .transform((text) => text.replaceAll("\r\n", "\n")),
});
export type Instance = z.infer<typeof Instance>;

const TITLE_LENGTH = 72;
/** Reading a partial clone would otherwise download into it. */
const READ_ONLY = { GIT_NO_LAZY_FETCH: "1" };

/** A page of Hugging Face's rows API, or instances by their ids. */
const Collection = z.union([
  z.object({ rows: z.array(z.object({ row: z.unknown() })) }).transform(({ rows }) => rows.map(({ row }) => row)),
  z
    .record(z.string(), z.looseObject({ base_commit: z.unknown().refine(Boolean) }))
    .transform((byId) => Object.entries(byId).map(([instance_id, instance]) => ({ instance_id, ...instance }))),
]);

const unwrapCollection = (value: LocatedValue): LocatedValue[] =>
  Collection.safeParse(value.data).data?.map((data, at) => ({ data, place: `${value.place}: item ${at + 1}` })) ?? [
    value,
  ];

export async function readInstances(file: string): Promise<Instance[]> {
  const values = parseJsonValues(await readText(file), file).flatMap(unwrapCollection);
  const instances = values.map((value) => validateValue(value, Instance));
  if (instances.length === 0) throw new UsageError(`${file} contains no instances. Choose another file.`);
  const seen = new Set<string>();
  for (const { instance_id } of instances) {
    if (seen.has(instance_id)) throw new UsageError(`${file} holds ${instance_id} twice. Remove one.`);
    seen.add(instance_id);
  }
  return instances;
}

export interface Clone {
  folder: string;
  gitDir: string;
}

export async function findClone(clones: string, repo: string): Promise<Clone | undefined> {
  const names = [repo.replace("/", "__"), repo, basename(repo)].flatMap((name) => [name, `${name}.git`]);
  const itself = names.includes(basename(clones)) ? [clones] : [];
  for (const path of [...names.map((name) => join(clones, name)), ...itself]) {
    if (!existsSync(join(path, ".git")) && !existsSync(join(path, "objects"))) continue;
    const { code, stdout } = await tryGit(["rev-parse", "--path-format=absolute", "--git-common-dir"], { cwd: path });
    if (code === 0) return { folder: await realpath(path), gitDir: stdout.toString().trimEnd() };
  }
  return undefined;
}

/** Copies the base commit alone: no other object, ref or remote, and no trace of where the clone is. */
export async function copyBase({ base_commit }: Instance, { folder }: Clone, repository: Repository): Promise<string> {
  const found = await tryGit(["rev-parse", "--verify", `${base_commit}^{commit}`], { cwd: folder, env: READ_ONLY });
  if (found.code !== 0) throw new Error(`${folder} doesn't have the commit ${base_commit}. Fetch it there.`);
  const commit = found.stdout.toString().trim();
  const fetch = ["fetch", "--quiet", "--depth=1", "--no-tags", "--no-write-fetch-head", "--", folder, commit];
  await repository.git(["-c", "protocol.version=2", ...fetch], { env: READ_ONLY });
  return commit;
}

export function instanceEpic({ problem_statement }: Instance): Epic {
  const title = problem_statement.split("\n", 1).join().slice(0, TITLE_LENGTH);
  // The instance's id holds the number of the pull request that solved it.
  return Epic.parse({ id: idFrom(title, []), title, kind: "fix", description: problem_statement });
}
