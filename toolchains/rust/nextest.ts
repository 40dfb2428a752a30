import { randomUUID } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { TestResult, Workspace } from "forge-agent";
import { printToml, readOwnJUnit } from "#kit";
import type { Crate, Target } from "./targets.js";

const REPORT = "nextest.xml";

/** Writes the settings that make nextest report to Forge, and returns the flag that loads them. */
export async function prepareNextest({ temp, reports }: Workspace): Promise<string> {
  const file = join(temp, `nextest-${randomUUID()}.toml`);
  await writeFile(file, printToml({ profile: { default: { junit: { path: join(reports, REPORT) } } } }), {
    flag: "wx",
  });
  return `--tool-config-file=forge:${file}`;
}

/** nextest's name for a test program. */
function binaryId({ package: owner, kind, name }: Target): string {
  if (kind === "lib") return owner;
  return kind === "test" ? `${owner}::${name}` : `${owner}::${kind}/${name}`;
}

/** nextest's results, under the ids that `cargo test` would give. Undefined if it wrote no report. */
export async function readNextestResults(cargo: {
  workspace: Workspace;
  targets: Target[];
  loadCrate(target: Target): Promise<Crate>;
}): Promise<TestResult[] | undefined> {
  const cases = await readOwnJUnit(cargo.workspace);
  if (!cases) return undefined;
  const results: TestResult[] = [];
  for (const { suite, name, status, message, seconds } of cases) {
    const target = cargo.targets.find((one) => binaryId(one) === suite);
    const place = target && (await cargo.loadCrate(target)).placeOf(name);
    results.push({ id: `${target?.id ?? suite}::${name}`, status, message, seconds, ...place });
  }
  return results;
}
