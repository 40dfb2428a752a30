import { readdir, readFile } from "node:fs/promises";
import { isAbsolute, join, relative } from "node:path";
import type { Ran, TestReport, TestResult, Workspace } from "forge-agent";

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

type Element = { [key: string]: Element[] | string | undefined };

/** The cases of one JUnit XML report, or nothing where it is cut short or isn't one. */
export async function parseJUnit(xml: string): Promise<JUnitCase[] | undefined> {
  const { XMLParser, XMLValidator } = await import("fast-xml-parser");
  if (XMLValidator.validate(xml) !== true) return undefined;
  const root: Element = new XMLParser({
    ignoreAttributes: false,
    attributeNamePrefix: "@",
    alwaysCreateTextNode: true,
    parseTagValue: false,
    htmlEntities: true,
    processEntities: { enabled: true, maxTotalExpansions: Infinity, maxExpandedLength: Infinity },
    isArray: (_name, _path, _isLeaf, isAttribute) => !isAttribute,
  }).parse(xml);
  const children = (element: Element, ...names: string[]) =>
    names.flatMap((name) => (element[name] as Element[] | undefined) ?? []);
  const text = (element: Element, key: string) => element[key] as string | undefined;
  const casesOf = (suite: Element): JUnitCase[] => [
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

/** The cases of every report under a folder, or nothing where there is none or one is broken. */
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

/** The results that a runner unknown to Forge wrote into FORGE_REPORT_DIR. A nameless case is the mark of a run cut short. */
export async function readJUnitResults({ reports, dir, tree }: Workspace): Promise<TestResult[] | undefined> {
  const cases = await readJUnit(reports);
  if (!cases || cases.some(({ name }) => !name)) return undefined;
  return cases.map(({ suite, classname, name, file, ...result }) => {
    const places = [file, classname, suite].flatMap((path) =>
      path && isAbsolute(path) ? relative(dir, path) : (path ?? []),
    );
    const id = [classname || suite, name].filter(Boolean).join("::").replaceAll(`${dir}/`, "");
    return { ...result, id, file: places.find(tree.has) };
  });
}

/** The report of a test command whose runner is not known. */
export async function reportFromJUnit(workspace: Workspace, ran: Ran): Promise<TestReport> {
  const tests = await readJUnitResults(workspace);
  return { ...ran, tests: tests ?? [], complete: tests !== undefined };
}
