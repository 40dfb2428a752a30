import { basename, join, relative } from "node:path";
import type { Command, Selection, TestResult } from "forge-agent";
import type { Cargo } from "./cargo.js";
import { listedIn } from "./output.js";
import type { Target } from "./targets.js";

export interface Call {
  command: Command;
  /** The only tests that it is to run. */
  names?: string[];
}

/** More names than this may not fit on a command line. */
export const MAX_NAMES = 1000;
const SIGNS_OF_EXAMPLES = ["```", "~~~", "///     ", "//!     ", "include_str"];

const namesIn = ({ id: crate }: Target, tests: TestResult[]) =>
  tests.flatMap(({ id }) => (id.startsWith(`${crate}::`) ? id.slice(crate.length + 2) : []));

/** The calls that run at least the selected tests. */
export async function planCalls(cargo: Cargo, only?: Selection): Promise<Call[]> {
  const { tree, commands } = cargo.workspace;
  const whole = { command: commands.test ?? cargo.command() };
  const { files = [], tests = [] } = only ?? {};
  const sources = files.filter(tree.has);
  if (!only || tests.some(({ cause, file }) => cause === "load" || !file)) return [whole];
  if (sources.length + tests.length === 0) return [];
  const names = cargo.targets.flatMap((target) => namesIn(target, tests));
  // Only the config's command knows its features and targets, so it can take names and nothing else.
  if (commands.test)
    return sources.length === 0 && names.length === tests.length && names.length <= MAX_NAMES
      ? [{ ...whole, names }]
      : [whole];

  const held = new Map<Target, string[]>();
  for (const target of sources.length > 0 ? cargo.targets : []) {
    const { files } = await cargo.loadCrate(target);
    held.set(
      target,
      sources.filter((file) => files.has(file)),
    );
  }
  // A module that a macro declares is in no crate's list.
  if (new Set([...held.values()].flat()).size < new Set(sources).size) return [whole];
  const holds = (target: Target) => Boolean(held.get(target)?.length);
  const chosen = cargo.targets.filter(
    (target) => target.tested && (holds(target) || tests.some(({ id }) => `${id}::`.startsWith(`${target.id}::`))),
  );
  const plain = chosen.filter(({ harness }) => harness);
  const custom = chosen.filter(({ harness }) => !harness);
  names.push(...(await testsInFiles(cargo, plain.filter(holds), sources)));
  const docs = await docFilters(
    cargo,
    [...held].flatMap(([{ hasDoctests }, own]) => (hasDoctests ? own : [])),
    tests,
  );

  const calls: Call[] = [];
  if (names.length > MAX_NAMES) calls.push({ command: cargo.command(plain) });
  else if (names.length > 0) calls.push({ command: cargo.command(plain, "--exact", ...names), names });
  if (custom.length > 0) calls.push({ command: cargo.command(custom) });
  if (docs.length > 0) calls.push({ command: cargo.command("doc", ...docs) });
  return calls;
}

/** Macros make tests too, so the names come from the built programs and not from the source. */
async function testsInFiles(cargo: Cargo, targets: Target[], files: string[]): Promise<string[]> {
  const names: string[] = [];
  for (const { target, text } of targets.length > 0
    ? (await cargo.run(cargo.command(targets, "--list"))).sections
    : []) {
    const crate = target && (await cargo.loadCrate(target));
    names.push(...listedIn(text).filter((name) => crate && files.includes(crate.placeOf(name).file)));
  }
  return names;
}

/** A doctest's name starts with its file. Of an included file, only the last part is sure to be there. */
async function docFilters({ workspace, top }: Cargo, sources: string[], tests: TestResult[]): Promise<string[]> {
  const texts = await workspace.tree.readAll(sources);
  const files = new Set([
    ...sources.filter((_, index) => SIGNS_OF_EXAMPLES.some((sign) => texts[index]?.includes(sign))),
    ...tests.flatMap(({ id, file }) => (id.includes("/doc::") && file) || []),
  ]);
  return [...files].map((file) => (file.endsWith(".rs") ? relative(top, join(workspace.dir, file)) : basename(file)));
}
