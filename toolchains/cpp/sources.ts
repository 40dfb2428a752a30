import { basename, normalize, posix, relative, resolve } from "node:path";
import type { Selection, TestResult, Workspace } from "forge-agent";
import { languageOf } from "forge-agent/kit";
import { casesOfFile, titlesOf } from "./cases.js";
import type { RegisteredTest, TracedResult } from "./ctest.js";
import { isCompiled, roleOf } from "./layout.js";
import { readPrograms } from "./programs.js";

type Place = { file: string; line?: number; title?: string; suite?: string };

/** Which file each test comes from: a case by the macro that declares it, and a program by what CMake builds it from. */
export class TestSources {
  private readonly declared = new Map<string, Place[]>();
  private readonly mayBeGoogleTest = new Set<string>();
  private readonly programs = new Map<string, string[]>();

  private constructor(private readonly workspace: Workspace) {}

  static async read(workspace: Workspace, folder: string | undefined): Promise<TestSources> {
    const { tree } = workspace;
    const sources = new TestSources(workspace);
    const paths = tree.paths.filter((path) => roleOf(path) === "test" && languageOf(path) === "cpp");
    for (const [index, text] of (await tree.readAll(paths)).entries()) {
      const file = paths[index] ?? "";
      if (text?.includes("TEST")) sources.mayBeGoogleTest.add(file);
      for (const { title, suite, line } of casesOfFile(file, text))
        sources.declared.set(title, [...(sources.declared.get(title) ?? []), { file, line, title, suite }]);
    }
    for (const { path, tests } of folder ? await readPrograms(tree, folder) : []) sources.programs.set(path, tests);
    return sources;
  }

  /** The test files that a command builds on or names. */
  private filesOf(command: readonly string[] = []): string[] {
    const { dir, tree } = this.workspace;
    const built = command.flatMap((arg) => this.programs.get(normalize(arg)) ?? []);
    const named = command
      .map((arg) => relative(dir, resolve(dir, arg)))
      .filter((path) => tree.has(path) && roleOf(path) === "test");
    if (built.length + named.length > 0) return [...built, ...named];
    return tree.paths.filter(
      (path) => isCompiled(path) && roleOf(path) === "test" && posix.parse(path).name === basename(command[0] ?? ""),
    );
  }

  private placeOf(id: string, command?: readonly string[]): Place | undefined {
    const files = this.filesOf(command);
    // Discovered cases carry their title among their arguments, whatever prefix their name was given.
    const args = (command ?? [])
      .slice(1)
      .map((arg) => arg.replace(/^--(gtest_filter|test-case)=/, "").replace(/\\(.)/g, "$1"));
    const places = [id, ...args].flatMap(titlesOf).flatMap((title) => this.declared.get(title) ?? []);
    const file = files.find((path) => posix.parse(path).name === basename(command?.[0] ?? "")) ?? files[0];
    return places.find((place) => files.includes(place.file)) ?? places[0] ?? (file ? { file } : undefined);
  }

  locate({ command, mustFail, ...test }: TracedResult): TestResult {
    const { file = test.file, line = test.line } = this.placeOf(test.id, command) ?? {};
    // A test program that fails on purpose shows nothing. A product that must exit with an error is a test like any other.
    const isExpectedFailure =
      mustFail && test.status === "passed" && !line && this.programs.get(normalize(command?.[0] ?? ""))?.length;
    return { ...test, status: isExpectedFailure ? "skipped" : test.status, file, line };
  }

  /** The numbers of the registered tests that a selection needs, and a filter for GoogleTest. Undefined if all must run. */
  select(listing: readonly RegisteredTest[], only: Selection): { numbers: number[]; filter?: string } | undefined {
    const files = new Set([...(only.files ?? []), ...(only.tests ?? []).map(({ file }) => file ?? "")]);
    const cases = [...this.declared.values()].flat().filter(({ file }) => files.has(file));
    const reached = listing.map(({ name, command }) => {
      const place = this.placeOf(name, command);
      return place?.title && (command?.length ?? 0) > 1 ? [place.file] : this.filesOf(command);
    });
    // Any test may depend on a helper, a header or data.
    const isOwn = (file: string) =>
      cases.some((one) => one.file === file)
        ? reached.some((all) => all.includes(file))
        : reached.some((all) => all.length === 1 && all[0] === file);
    if (files.size === 0 || ![...files].every((file) => isCompiled(file) && isOwn(file))) return undefined;
    // A file with no case is a program of its own. Only if that may be GoogleTest must the filter go.
    const isFiltered = (file: string) => cases.some((one) => one.file === file) || !this.mayBeGoogleTest.has(file);
    const suites = [...new Set(cases.flatMap(({ suite }) => suite ?? []))];
    return {
      numbers: reached.flatMap((all, index) => (all.some((file) => files.has(file)) ? index + 1 : [])),
      filter:
        suites.length > 0 && [...files].every(isFiltered)
          ? suites.flatMap((suite) => [`*${suite}.*`, `*${suite}/*`]).join(":")
          : undefined,
    };
  }
}
