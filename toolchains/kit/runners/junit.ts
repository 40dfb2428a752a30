import { readdir, readFile } from "node:fs/promises";
import { isAbsolute, join, relative } from "node:path";
import type { ProcessResult, TestReport, TestResult, Workspace } from "forge-agent";
import { parseXml, type XmlElement } from "./xml.js";

/** One `testcase` element of a JUnit XML report. */
export interface JUnitCase {
  suite: string;
  classname: string;
  name: string;
  file?: string;
  line?: number;
  status: TestResult["status"];
  message?: string;
  seconds?: number;
}

/** The cases of one JUnit XML report. Returns undefined if the text is truncated or is not such a report. */
export async function parseJUnit(xml: string): Promise<JUnitCase[] | undefined> {
  const root = await parseXml(xml);
  if (!root) return undefined;
  const children = (element: XmlElement, ...names: string[]) =>
    names.flatMap((name) => (element[name] as XmlElement[] | undefined) ?? []);
  const text = (element: XmlElement, key: string) => element[key] as string | undefined;
  const casesOf = (suite: XmlElement): JUnitCase[] => [
    ...children(suite, "testcase").map((testcase): JUnitCase => {
      const faults = children(testcase, "failure", "error");
      const skips = children(testcase, "skipped");
      const notRun = /^(notrun|disabled|skipped)$/.test(text(testcase, "@status") ?? "");
      return {
        suite: text(suite, "@name") ?? "",
        classname: text(testcase, "@classname") ?? "",
        name: text(testcase, "@name") ?? "",
        file: text(testcase, "@file") ?? text(suite, "@file"),
        line: Number(text(testcase, "@line")) || undefined,
        seconds: Number(text(testcase, "@time")) || undefined,
        status: faults.length > 0 ? "failed" : skips.length > 0 || notRun ? "skipped" : "passed",
        message:
          [...faults, ...skips]
            .flatMap((note) => [text(note, "@message"), text(note, "#text")])
            .filter(Boolean)
            .join("\n") || undefined,
      };
    }),
    ...children(suite, "testsuites", "testsuite").flatMap(casesOf),
  ];
  return children(root, "testsuites", "testsuite").length > 0 ? casesOf(root) : undefined;
}

/** The cases of every report under a folder. Returns undefined if there is no report, or if one is broken. */
export async function readJUnit(
  folder: string,
  isReport = (path: string): boolean => path.endsWith(".xml"),
): Promise<JUnitCase[] | undefined> {
  const files = (await readdir(folder, { recursive: true }).catch(() => [])).filter(isReport).sort();
  const reports = await Promise.all(
    files.map(async (file) => parseJUnit(new TextDecoder().decode(await readFile(join(folder, file))))),
  );
  return reports.length > 0 && reports.every((cases) => cases !== undefined) ? reports.flat() : undefined;
}

/**
 * The cases that a command wrote into FORGE_REPORT_DIR. Returns undefined if one has no name, which marks an
 * interrupted run.
 */
export async function readOwnJUnit({ reports }: Workspace): Promise<JUnitCase[] | undefined> {
  const cases = await readJUnit(reports);
  return cases?.every(({ name }) => name) ? cases : undefined;
}

/** The reports in FORGE_REPORT_DIR as test results, with ids of the form `classname::name`. */
export async function readJUnitResults(workspace: Workspace): Promise<TestResult[] | undefined> {
  const { dir, tree } = workspace;
  return (await readOwnJUnit(workspace))?.map(({ suite, classname, name, file, ...result }) => {
    const places = [file, classname, suite].flatMap((path) =>
      path && isAbsolute(path) ? relative(dir, path) : (path ?? []),
    );
    const id = [classname || suite, name].filter(Boolean).join("::").replaceAll(`${dir}/`, "");
    return { ...result, id, file: places.find(tree.has) };
  });
}

/** A toolchain's whole report, from a finished test command that wrote JUnit XML into FORGE_REPORT_DIR. */
export async function reportFromJUnit(workspace: Workspace, ran: ProcessResult): Promise<TestReport> {
  const tests = await readJUnitResults(workspace);
  return { ...ran, tests: tests ?? [], complete: tests !== undefined };
}
