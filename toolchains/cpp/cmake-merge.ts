import { posix } from "node:path";
import type { Change } from "forge-agent";
import type { Edits } from "#kernel";
import { type CMakeCommand, parseCMake, printCommand, unquoted } from "./cmake-syntax.js";
import { isCMake, roleOf } from "./layout.js";

const REGISTERS =
  /^(add_test|set_tests_properties|enable_testing|\w+_(discover|add)_tests|parseandaddcatchtests|add_custom_command)$/;
const SETS_FLAGS =
  /^((add|remove)_(compile_)?definitions|(add|target)_(compile|link)_(definitions|options)|target_precompile_headers)$/;
const SETTING =
  /^(CMAKE_(\w+_FLAGS\w*|BUILD_TYPE|CROSSCOMPILING_EMULATOR|TEST_LAUNCHER|CTEST_\w+)|CTEST_\w+|TEST|TEST_\w*(INCLUDE|LAUNCHER)\w*|COMPILE_(DEFINITIONS|FLAGS|OPTIONS)|CROSSCOMPILING_EMULATOR)$/;
const DEFINES_TARGET = /^add_(executable|library)$/;
const BLOCK = /^(end)?(if|foreach|while|function|macro|block)$|^else(if)?$/;
/** Flags that can't change what a test demands. */
const HARMLESS =
  /^(PRIVATE|PUBLIC|INTERFACE|-(W(?![lp],)|std=|pthread|O|g|m|f(?!orce)|pedantic).*|\/(W|std:|utf-8|EH|permissive).*)$/;

/**
 * Returns a test for commands that register tests, set their defines or the runner's options, or set variables that
 * those use.
 */
function testConfigMatcher(base: readonly CMakeCommand[]): (command: CMakeCommand) => boolean {
  const users = base.filter(({ name }) => /^(add_test|set_tests_properties)$/.test(name) || SETS_FLAGS.test(name));
  const used = users.map(printCommand).join();
  return ({ name, args }) =>
    REGISTERS.test(name) ||
    SETS_FLAGS.test(name) ||
    (/^(set|unset|string|list|set_\w+)$/.test(name) && args.some((arg) => SETTING.test(arg))) ||
    (/^(set|unset|list|string)$/.test(name) && used.includes(`\${${args[name.endsWith("set") ? 0 : 1]}}`));
}

interface Step {
  old?: CMakeCommand;
  now?: CMakeCommand;
}

/** Whether a change to a variable of flags only adds or drops harmless ones. */
function isHarmless({ old, now }: Step): boolean {
  const [before = [], after = []] = [old, now].map((one) => one?.args.flatMap((arg) => unquoted(arg).split(/\s+/)));
  const differing = [
    ...before.filter((word) => !after.includes(word)),
    ...after.filter((word) => !before.includes(word)),
  ];
  const isVariable = (word: string) => /^(\$\{)?CMAKE_\w+_FLAGS\w*\}?$/.test(word);
  return (
    [...before, ...after].some(isVariable) &&
    differing.every((word) => HARMLESS.test(word) || isVariable(word) || word === "APPEND")
  );
}

/** Aligns two scripts by their longest common subsequence. Two commands match if their name and first argument do. */
function align(base: CMakeCommand[], head: CMakeCommand[]): Step[] {
  const similarity = (a?: CMakeCommand, b?: CMakeCommand) =>
    !a || !b || a.name !== b.name || a.args[0] !== b.args[0] ? -Infinity : a.args.join() === b.args.join() ? 2 : 1;
  const best = Array.from({ length: base.length + 1 }, () => new Uint32Array(head.length + 1));
  const at = (i: number, j: number) => best[i]?.[j] ?? 0;
  const paired = (i: number, j: number) => similarity(base[i], head[j]) + at(i + 1, j + 1);
  for (let i = base.length - 1; i >= 0; i--)
    for (let j = head.length - 1; j >= 0; j--) best[i]?.set([Math.max(paired(i, j), at(i + 1, j), at(i, j + 1))], j);
  const steps: Step[] = [];
  for (let [i, j] = [0, 0]; i < base.length || j < head.length; )
    if (at(i, j) === paired(i, j)) steps.push({ old: base[i++], now: head[j++] });
    else if (j < head.length && at(i, j) === at(i, j + 1)) steps.push({ now: head[j++] });
    else steps.push({ old: base[i++] });
  return steps;
}

/**
 * Returns a test for arguments that name one of these files, by its name or by the stem from which a loop builds that
 * name.
 */
function fileMatcher(paths: readonly string[]): (arg: string) => boolean {
  const names = paths.flatMap((path) => {
    const { base, name } = posix.parse(path);
    return [base, name, name.replace(/^test_|_?[tT]ests?$/, "")];
  });
  const known = new Set(names.filter(Boolean));
  return (arg) => known.has(posix.basename(unquoted(arg)));
}

const VISIBILITY = /^(PRIVATE|PUBLIC|INTERFACE)$/;

const definedTargets = (commands: CMakeCommand[]): Set<string> =>
  new Set(commands.filter(({ name }) => DEFINES_TARGET.test(name)).flatMap(({ args }) => args[0] ?? []));

/** Decides, for each command of the changed scripts, what the run of the original tests gets. */
class CMakeMerger {
  private readonly oldTestFiles: Set<string>;
  private readonly namesOldTest: (arg: string) => boolean;
  private readonly namesNewTest: (arg: string) => boolean;
  private readonly configuresTests: (command: CMakeCommand) => boolean;
  /** The test programs that the change removed. */
  private readonly restoredTargets: Set<string>;
  private readonly newTargets: Set<string>;
  private readonly newTests: Set<string>;
  /** The text of each changed product file. */
  private readonly product: string[];
  private readonly restoresAny: boolean;

  constructor({ files, base, head }: Change, steps: Step[], isKept: (path: string) => boolean) {
    const baseTests = base.paths.filter((path) => roleOf(path) === "test" && !isKept(path));
    this.oldTestFiles = new Set(baseTests.map((path) => posix.basename(path)));
    this.namesOldTest = fileMatcher(baseTests);
    this.namesNewTest = fileMatcher(head.paths.filter((path) => roleOf(path) === "test" && !base.has(path)));
    this.configuresTests = testConfigMatcher(steps.flatMap(({ old }) => old ?? []));
    this.product = files.filter(({ path }) => roleOf(path) === "code").map(({ after }) => after ?? "");

    const removed = steps.flatMap(({ old, now }) => (old && !now ? old : []));
    const added = steps.flatMap(({ old, now }) => (now && !old ? now : []));
    this.restoredTargets = definedTargets(removed.filter(({ args }) => args.slice(1).some(this.isOldTestFile)));
    this.newTargets = definedTargets(added);
    const registrations = added.filter((command) => command.name === "add_test" && this.namesNewTarget(command));
    this.newTests = new Set(registrations.flatMap(({ args }) => args.slice(0, 2)));

    const editsTestConfig = ({ old, now }: Step) =>
      old && now && this.configuresTests(old) && printCommand(old) !== printCommand(now);
    this.restoresAny = steps.some(editsTestConfig) || removed.some((command) => this.isRestored(command));
  }

  resolve({ old, now }: Step): CMakeCommand[] {
    if (now && isHarmless({ old, now })) return [now];
    if (!now) return old && this.isRestored(old) ? [old] : [];
    if (!old) return this.resolveAdded(now);
    if (this.configuresTests(old) || this.configuresTests(now)) return [old, ...this.neededFlags(now, old)];
    return [this.withOldTestFiles(old, now)];
  }

  private readonly isOldTestFile = (arg: string): boolean => this.oldTestFiles.has(posix.basename(unquoted(arg)));

  private namesNewTarget({ args }: CMakeCommand): boolean {
    return args.some((arg) => this.newTargets.has(arg));
  }

  /** Whether a command that the change removed comes back. */
  private isRestored(old: CMakeCommand): boolean {
    if (BLOCK.test(old.name)) return false;
    if (this.configuresTests(old) || this.restoredTargets.has(old.args[0] ?? "")) return true;
    if (old.name === "add_subdirectory" && roleOf(`${old.args[0]}/`) === "test") return true;
    return old.args.some(/test/.test(old.name) ? this.namesOldTest : this.isOldTestFile);
  }

  private resolveAdded(now: CMakeCommand): CMakeCommand[] {
    const [subject = "", second] = now.args;
    if (!BLOCK.test(now.name) && this.restoredTargets.has(subject)) return [];
    if (!this.configuresTests(now)) return [now];
    // A new test program does nothing in this tree, so a command about it alone can stay.
    const isAboutNewProgram = this.namesNewTarget(now) || (second === "PROPERTIES" && this.newTests.has(subject));
    return isAboutNewProgram && !this.restoresAny ? [now] : this.neededFlags(now);
  }

  /** A new flag stays if it is harmless, or is a define that the changed product code reads. */
  private isNeeded(arg: string): boolean {
    if (HARMLESS.test(unquoted(arg))) return true;
    const macro = unquoted(arg).match(/^(?:-D)?(\w+)(=|$)/)?.[1];
    return macro !== undefined && macro !== "NDEBUG" && this.product.some((text) => text.includes(macro));
  }

  /** A command that sets flags, reduced to those that must stay. Empty if none of them is new. */
  private neededFlags(now: CMakeCommand, old?: CMakeCommand): CMakeCommand[] {
    if (!SETS_FLAGS.test(now.name)) return [];
    const firstFlag = now.name.startsWith("target_") ? 1 : 0;
    const args = now.args.filter((arg, index) => index < firstFlag || this.isNeeded(arg));
    const isNew = (arg: string) => !old?.args.includes(arg) && !VISIBILITY.test(arg);
    return args.slice(firstFlag).some(isNew) ? [{ ...now, args }] : [];
  }

  /** If a list lost old test files, they take the place of its new ones. */
  private withOldTestFiles(old: CMakeCommand, now: CMakeCommand): CMakeCommand {
    const isList = /^(foreach|set|list)$/.test(now.name);
    const isOldTest = (arg: string) =>
      this.isOldTestFile(arg) || (isList && !arg.includes(".") && this.namesOldTest(arg));
    const lost = old.args.filter((arg) => !now.args.includes(arg) && isOldTest(arg));
    if (lost.length === 0) return now;
    const isNewTest = (arg: string) => !old.args.includes(arg) && arg.includes(".") && this.namesNewTest(arg);
    const kept = now.args.filter((arg, index) => index === 0 || !isNewTest(arg));
    return { ...now, args: [...kept, ...lost] };
  }
}

const printScript = (commands: CMakeCommand[]): string => commands.map(printCommand).join("\n");

/** The head's scripts, with the base's test programs, registrations, defines and runner options. Only those that differ. */
export function mergeCMake(change: Change, isKept: (path: string) => boolean): Edits {
  const scripts = change.files
    .filter(({ path }) => isCMake(path) && roleOf(path) === "runner")
    .map((file) => ({ ...file, steps: align(parseCMake(file.before ?? ""), parseCMake(file.after ?? "")) }));
  const allSteps = scripts.flatMap(({ steps }) => steps);
  const merger = new CMakeMerger(change, allSteps, isKept);

  const edits: Edits = {};
  for (const { path, before, after, steps } of scripts) {
    const merged = printScript(steps.flatMap((step) => merger.resolve(step)));
    if (after === null) {
      if (merged) edits[path] = before;
    } else if (merged !== printScript(parseCMake(after))) edits[path] = `${merged}\n`;
  }
  return edits;
}
