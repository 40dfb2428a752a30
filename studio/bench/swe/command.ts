import { resolve } from "node:path";
import { UsageError } from "forge-agent";
import { z } from "zod";
import type { Session } from "#internal";
import { type Call, textOption } from "../../cli/call.js";
import { sanitizeLine } from "../../cli/terminal.js";
import { formatPrice } from "../../eval/budget.js";
import { Benchmark, filterByOnly, totalUsd } from "../benchmark.js";
import { type Mode, solve } from "../solve.js";
import { type Clone, copyBase, findClone, type Instance, instanceEpic, readInstances } from "./instances.js";
import { createPatch } from "./patch.js";

const Prediction = z.object({
  instance_id: z.string(),
  model_name_or_path: z.string(),
  model_patch: z.string().nullable(),
});
/** The harness reads a file named .json as one list. */
const FORMAT = { name: "predictions.jsonl", agentField: "model_name_or_path", listSuffix: ".json" } as const;

export async function run(call: Call): Promise<number> {
  const source = resolve(call.cwd, call.args[0] ?? "");
  const instances = filterByOnly(call, await readInstances(source), ({ instance_id }) => instance_id);
  const tasks = await withClones(instances, resolve(call.cwd, textOption(call, "clones") ?? "."));
  const benchmark = await Benchmark.open(call);
  const { agent, mode } = benchmark;
  const { file, rows, add } = await benchmark.results(Prediction, FORMAT);
  const pending = () => tasks.filter(({ instance }) => !rows.some((row) => row.instance_id === instance.instance_id));
  const hidden = [...new Set([source, file, ...tasks.flatMap(({ clone }) => [clone.folder, clone.gitDir])])];

  const results = [];
  for (const { instance, clone } of benchmark.nextTasks(pending())) {
    const { instance_id } = instance;
    const { result, error, ...spent } = await benchmark.measure(
      { seed: (repository) => copyBase(instance, clone, repository), hidden },
      (session, base) => attempt(instance, mode, session, base, call.signal),
    );
    if (result) await add({ instance_id, model_name_or_path: agent, model_patch: result.patch });
    const status = result ? (result.patch ? "patch" : "empty") : "error";
    const reason = error ?? result?.why;
    results.push({ instance_id, status, said: result?.said, reason, ...spent });
    call.write(`${status}  ${sanitizeLine([instance_id, result?.said, reason].filter(Boolean).join(": "))}\n`);
  }

  const left = pending().length;
  const usd = totalUsd(results.map((result) => result.usd));
  const lines = [
    `\n${tasks.length - left} of ${tasks.length} instances have a prediction in ${file}.`,
    results.length > 0 && `This run's cost: ${formatPrice(usd)}.`,
    left === 0 && "Run SWE-bench's harness to score them.",
    !/\.jsonl?$/.test(file) && "The harness reads only a file named .json or .jsonl. Rename this one to .jsonl.",
  ];
  const errors = results.filter(({ status }) => status === "error").length;
  return benchmark.finish({ predictions: file, usd, results }, lines, { left, errors });
}

async function withClones(instances: Instance[], folder: string): Promise<{ instance: Instance; clone: Clone }[]> {
  const clones = new Map<string, Clone | undefined>();
  for (const { repo } of instances) if (!clones.has(repo)) clones.set(repo, await findClone(folder, repo));
  return instances.map((instance) => {
    const clone = clones.get(instance.repo);
    if (clone) return { instance, clone };
    const missing = [...clones].flatMap(([repo, found]) => (found ? [] : repo));
    throw new UsageError(
      `${folder} holds no clone of ${missing.join(", ")}. Clone each there as OWNER__NAME, or name the folder with --clones.`,
    );
  });
}

/** The official harness does the scoring, so work that failed or could not be proven here is submitted too. */
async function attempt(instance: Instance, mode: Mode, session: Session, base: string, signal: AbortSignal) {
  const { delivered, attempted, said, why } = await solve(mode, session, instanceEpic(instance), base, signal);
  return { said, why, patch: await createPatch(session.forge.repository, base, delivered ?? attempted ?? base) };
}
