import { posix } from "node:path";
import type { Change, Edits } from "forge-agent";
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

/** The head's scripts, with the base's test programs, registrations, defines and runner options. Only those that differ. */
export function mergeCMake({ files, base, head }: Change, isKept: (path: string) => boolean): Edits {
  const scripts = files
    .filter(({ path }) => isCMake(path) && roleOf(path) === "runner")
    .map((file) => ({ ...file, steps: align(parseCMake(file.before ?? ""), parseCMake(file.after ?? "")) }));
  const baseTests = base.paths.filter((path) => roleOf(path) === "test" && !isKept(path));
  const fileNames = new Set(baseTests.map((path) => posix.basename(path)));
  const isOldFile = (arg: string) => fileNames.has(posix.basename(unquoted(arg)));
  const namesOld = fileMatcher(baseTests);
  const namesNew = fileMatcher(head.paths.filter((path) => roleOf(path) === "test" && !base.has(path)));
  const all = scripts.flatMap(({ steps }) => steps);
  const configuresTests = testConfigMatcher(all.flatMap(({ old }) => old ?? []));
  const targetsOf = (commands: (CMakeCommand | undefined)[]) =>
    new Set(commands.flatMap((one) => (one && DEFINES_TARGET.test(one.name) ? (one.args[0] ?? []) : [])));
  const restoredTargets = targetsOf(
    all.map(({ old, now }) => (!now && old?.args.slice(1).some(isOldFile) ? old : undefined)),
  );
  const newTargets = targetsOf(all.map(({ old, now }) => (old ? undefined : now)));
  const newTests = new Set(
    all.flatMap(({ old, now }) =>
      !old && now?.name === "add_test" && now.args.some((arg) => newTargets.has(arg)) ? now.args.slice(0, 2) : [],
    ),
  );
  const product = files.filter(({ path }) => roleOf(path) === "code").map(({ after }) => after ?? "");

  /** A new define stays where the changed product code reads it. */
  const isNeeded = (arg: string) => {
    const macro = unquoted(arg).match(/^(?:-D)?(\w+)(=|$)/)?.[1];
    return (
      HARMLESS.test(unquoted(arg)) ||
      (macro !== undefined && macro !== "NDEBUG" && product.some((text) => text.includes(macro)))
    );
  };
  const needed = (now: CMakeCommand, old?: CMakeCommand): CMakeCommand[] => {
    const subjects = now.name.startsWith("target_") ? 1 : 0;
    if (!SETS_FLAGS.test(now.name)) return [];
    const args = now.args.filter((arg, index) => index < subjects || isNeeded(arg));
    const isNewFlag = (arg: string) => !old?.args.includes(arg) && !/^(PRIVATE|PUBLIC|INTERFACE)$/.test(arg);
    return args.slice(subjects).some(isNewFlag) ? [{ ...now, args }] : [];
  };
  const isRestored = (old: CMakeCommand) =>
    !BLOCK.test(old.name) &&
    (configuresTests(old) ||
      restoredTargets.has(old.args[0] ?? "") ||
      (old.name === "add_subdirectory" && roleOf(`${old.args[0]}/`) === "test") ||
      (/test/.test(old.name) ? old.args.some(namesOld) : old.args.some(isOldFile)));
  const restoresAny = all.some(
    ({ old, now }) => old && (now ? configuresTests(old) && printCommand(old) !== printCommand(now) : isRestored(old)),
  );

  const resolve = ({ old, now }: Step): CMakeCommand[] => {
    if (now && isHarmless({ old, now })) return [now];
    if (!now) return old && isRestored(old) ? [old] : [];
    if (!old) {
      if (!BLOCK.test(now.name) && restoredTargets.has(now.args[0] ?? "")) return [];
      // A new test program does nothing in this tree, so what is said of it alone can stay.
      const isOfNewProgram =
        now.args.some((arg) => newTargets.has(arg)) ||
        (now.args[1] === "PROPERTIES" && newTests.has(now.args[0] ?? ""));
      return !configuresTests(now) || (isOfNewProgram && !restoresAny) ? [now] : needed(now);
    }
    if (configuresTests(old) || configuresTests(now)) return [old, ...needed(now, old)];
    const isList = now.name === "foreach" || /^(set|list)$/.test(now.name);
    const lost = old.args.filter(
      (arg) => !now.args.includes(arg) && (isOldFile(arg) || (isList && !arg.includes(".") && namesOld(arg))),
    );
    const kept = now.args.filter(
      (arg, index) =>
        lost.length === 0 || index === 0 || old.args.includes(arg) || !(arg.includes(".") && namesNew(arg)),
    );
    return [{ ...now, args: [...kept, ...lost] }];
  };

  const edits: Edits = {};
  for (const { path, before, after, steps } of scripts) {
    const merged = steps.flatMap(resolve).map(printCommand).join("\n");
    if (after === null) {
      if (merged) edits[path] = before;
    } else if (merged !== parseCMake(after).map(printCommand).join("\n")) edits[path] = `${merged}\n`;
  }
  return edits;
}
