import type { TestResult } from "forge-agent";
import { parseXml, type XmlElement } from "#kit";

export const isGoogleTest = (output: string): boolean => /\[==========\] Running \d+ tests? from/.test(output);

/** GoogleTest's cases, from what it prints: unlike its XML, that survives a crash. One that never ends has failed. */
export function googleCases(output: string): TestResult[] {
  return output
    .split("[ RUN      ] ")
    .slice(1)
    .map((section) => {
      const [id = ""] = section.split(/\r?\n/, 1);
      const end = [...section.matchAll(/\[( {7}OK | {2}FAILED {2}| {2}SKIPPED )\] ([^\s,]+)/g)].find(
        (match) => match[2] === id,
      );
      const status = end?.[1]?.includes("OK") ? "passed" : end?.[1]?.includes("SKIPPED") ? "skipped" : "failed";
      const said = section.slice(id.length, end?.index).trim();
      const seconds = Number(section.slice(end?.index).match(/ \((\d+) ms\)/)?.[1]) / 1000 || undefined;
      if (status === "passed") return { id, status, seconds };
      return { id, status, message: end ? said : `The program ended within this test.\n${said}` };
    });
}

/** For a Catch2 or doctest program, how many cases it ran and how to ask it for an XML report. */
export function reporterFor(output: string): { cases: number; args: (file: string) => string[] } | undefined {
  const doctest = output.match(/^\[doctest\] test cases: +(\d+)/m);
  if (doctest) return { cases: Number(doctest[1]), args: (file) => ["--reporters=xml", `--out=${file}`] };
  const catch2 = output.match(/^(?:test cases: +|All tests passed \(\d+ assertions? in )(\d+)/m);
  return catch2 ? { cases: Number(catch2[1]), args: (file) => ["--reporter", "xml", "--out", file] } : undefined;
}

/** Every element of this name, at any depth. */
export const elementsOf = (element: XmlElement, name: string): XmlElement[] =>
  Object.entries(element).flatMap(([key, children]) =>
    !Array.isArray(children) ? [] : key === name ? children : children.flatMap((child) => elementsOf(child, name)),
  );
export const textOf = (element: XmlElement | undefined, key = "#text"): string => `${element?.[key] ?? ""}`;

/** The cases in the XML of Catch2 or doctest. One that is allowed or expected to fail counts as skipped. */
export async function xmlCases(xml: string): Promise<TestResult[] | undefined> {
  const root = await parseXml(xml);
  return (
    root &&
    elementsOf(root, "TestCase").map((element): TestResult => {
      const is = (key: string) => textOf(element, key) === "true";
      const [result] = [...elementsOf(element, "OverallResult"), ...elementsOf(element, "OverallResultsAsserts")];
      const mayFail =
        ["@skipped", "@may_fail", "@should_fail"].some(is) ||
        /\[!(mayfail|shouldfail)\]/.test(textOf(element, "@tags")) ||
        Number(textOf(result, "@skips")) > 0;
      const exceptions = elementsOf(element, "Exception").map((one) => textOf(one));
      const verdict = textOf(result, "@success") || textOf(result, "@test_case_success");
      // An older doctest, as many projects carry, gives only its counts.
      const isClean = textOf(result, "@failures") === "0" && exceptions.length === 0;
      const passed = verdict ? verdict === "true" : isClean || mayFail;
      const faults = elementsOf(element, "Expression")
        .filter((expression) => textOf(expression, "@success") === "false")
        .map((expression) =>
          ["Original", "Expanded"].map((part) => textOf(elementsOf(expression, part)[0])).join(" was "),
        );
      return {
        id: textOf(element, "@name"),
        status: result && !passed ? "failed" : mayFail || faults.length > 0 ? "skipped" : "passed",
        message: [...faults, ...exceptions].join("\n") || undefined,
      };
    })
  );
}
