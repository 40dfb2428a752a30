import { posix } from "node:path";
import { type Forge, isEvent, type Plugin, type Proven, setting } from "forge-agent";
import type { TrustRecord } from "forge-agent/api";
import { z } from "zod";
import type { AttemptRecord } from "#kernel";
import { counted } from "#shared";
import { allLanguages } from "#syntax";
import { onOwnRun } from "./own-run.js";
import { keyOf, LEDGER, tierOf } from "./trust-ledger.js";

const positiveInteger = (fallback: number, meaning: string) =>
  z.number().int().positive().default(fallback).describe(meaning);
const PER_TIER = setting(
  "promotion.changes_per_tier",
  positiveInteger(3, "Proven changes that lift a worker by one tier after a false claim."),
);
const TRUST = setting(
  "trust",
  z
    .strictObject({
      max_lines: positiveInteger(400, "Lines of product code in the largest epic that merges by itself."),
      surprise_factor: z
        .number()
        .min(1)
        .default(3)
        .describe("A change this many times its estimate needs approval, if it is over 100 lines."),
      max_packages: positiveInteger(1, "Packages whose code one epic may change and still merge by itself."),
    })
    .prefault({}),
);

const NEVER_SURPRISING_LINES = 100;

const builderOf = ({ attempt: { worker }, result: { model } }: AttemptRecord) => ({ worker, model });
const madeFalseClaim = ({ result }: AttemptRecord) =>
  result.findings.some(({ code }) => code === "completion_mismatch");

export default {
  name: "trust",
  apiVersion: 1,
  description: "The Trust Ratchet: decides which proven changes merge without a person.",
  settings: [PER_TIER, TRUST],
  apply(forge) {
    const ledger = forge.view(LEDGER);
    const tier = (record?: TrustRecord) => tierOf(record, forge.setting(PER_TIER));
    const standings = () => ledger.entries().map(([, record]) => ({ ...record, tier: tier(record) }));
    const who = z.object({ worker: z.string(), model: z.string().optional() });
    forge.addEvent("trust_earned", who.describe("A worker's change landed."));
    forge.addEvent(
      "trust_demotion",
      who.extend({ tier: z.string() }).describe("A false claim put a worker in the lowest tier."),
    );
    forge.provide("trust", () => ({ standings }));

    onOwnRun(forge, (event) => {
      if (!isEvent(event, "completion_mismatch")) return;
      const { epic, subtask, worker, model } = event;
      forge.emit({ type: "trust_demotion", epic, subtask, worker, model, tier: "probation" });
    });
    forge.hooks.learn.tap("trust", ({ receipt, tried }, { emit }) => {
      if (!receipt) return;
      const builders = tried.filter(({ verdict }) => verdict !== "fail").map(builderOf);
      const earners = new Map(builders.map((builder) => [keyOf(builder), builder]));
      for (const falseClaimant of tried.filter(madeFalseClaim).map(builderOf)) earners.delete(keyOf(falseClaimant));
      for (const earner of earners.values()) emit({ type: "trust_earned", ...earner });
    });
    forge.hooks.approve.tap("trust", (proven) => {
      if (forge.config.approval.mode !== "trust") return undefined;
      for (const key of proven.attempts.map(builderOf).map(keyOf)) {
        const record = tier(ledger.get(key));
        if (record !== "trusted")
          return { cause: "low_trust", wait: `${key} made a false claim, and its tier is now "${record}".` };
      }
      return findReasonToWait(forge, proven);
    });
    forge.addCommand({
      name: "trust",
      description: "Show each worker's tier",
      async run({ print }) {
        const lines = standings().map(
          (one) => `${keyOf(one)}: ${one.tier} (${one.proven} proven, ${counted(one.false_claims, "false claim")})`,
        );
        print({ standings: standings() }, lines.join("\n") || "No worker has a record yet. Each starts as trusted.");
      },
    });
  },
} satisfies Plugin;

function findReasonToWait(
  forge: Forge,
  { epic, subtasks, change, size }: Proven,
): { wait: string; cause: string } | undefined {
  const { max_lines, surprise_factor, max_packages } = forge.setting(TRUST);
  const { lines } = size;
  // An epic's own limit says that the user expects a change of that size.
  const expected = epic.max_lines ?? 0;
  const estimate = subtasks.reduce((sum, { estimated_lines }) => sum + (estimated_lines || Infinity), 0);
  if (lines > Math.max(max_lines, expected))
    return { cause: "size", wait: `it has ${lines} lines of product code, and trust.max_lines is ${max_lines}.` };
  if (lines > Math.max(NEVER_SURPRISING_LINES, expected, estimate * surprise_factor))
    return { cause: "size", wait: `it has ${lines} lines, where ${estimate} were planned.` };
  const manifests = allLanguages().flatMap((language) => (language.nestsManifests ? [] : (language.manifests ?? [])));
  const enclosingPackage = (folder: string): string =>
    folder === "." || manifests.some((name) => change.head.has(`${folder}/${name}`))
      ? folder
      : enclosingPackage(posix.dirname(folder));
  const packages = new Set(
    change.files
      .filter(({ path }) => forge.roleOf(path) === "code")
      .map(({ path }) => enclosingPackage(posix.dirname(path))),
  );
  return packages.size > max_packages
    ? { cause: "cross_package", wait: `it changes ${packages.size} packages: ${[...packages].join(", ")}.` }
    : undefined;
}
