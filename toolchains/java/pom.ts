import { XMLBuilder, XMLParser, XMLValidator } from "fast-xml-parser";

/** An element in document order: `{name: children}`, with its attributes under ":@" and text under "#text". */
type Element = Record<string, unknown>;

const OPTIONS = {
  preserveOrder: true,
  ignoreAttributes: false,
  parseTagValue: false,
  processEntities: false,
  cdataPropName: "#cdata",
};
const nameOf = (element: Element) => Object.keys(element).find((key) => key !== ":@") ?? "";
const childrenOf = (element?: Element): Element[] => {
  const children = element?.[nameOf(element)];
  return Array.isArray(children) ? children : [];
};
const childOf = (element: Element | undefined, name: string) => childrenOf(element).find((child) => name in child);
const textOf = (element: Element | undefined, name: string) =>
  `${childOf(childOf(element, name), "#text")?.["#text"] ?? ""}`;
const descendants = (element: Element): Element[] => [element, ...childrenOf(element).flatMap(descendants)];

function projectOf(xml: string): Element | undefined {
  const text = xml.replace(/^\uFEFF/, "");
  if (XMLValidator.validate(text) !== true) return undefined;
  return (new XMLParser(OPTIONS).parse(text) as Element[]).find((element) => "project" in element);
}

/** A POM's own artifact, and every one that it names. */
export function artifactsOf(xml: string): { name: string; mentions: string[] } {
  const project = projectOf(xml);
  const mentions = childrenOf(project)
    .flatMap(descendants)
    .map((element) => textOf(element, "artifactId"));
  return { name: textOf(project, "artifactId"), mentions: mentions.filter(Boolean) };
}

/** The goals that check with this plugin: by execution, where that is what holds its configuration. */
export function checkGoals(xml: string, artifact: string, prefix: string): string[] {
  const plugins = childrenOf(childOf(childOf(projectOf(xml), "build"), "plugins"));
  const plugin = plugins.find((one) => textOf(one, "artifactId") === artifact);
  if (!plugin) return [];
  const configured = childrenOf(childOf(plugin, "executions")).filter(
    (execution) =>
      childOf(execution, "configuration") &&
      childrenOf(childOf(execution, "goals")).some((goal) => childOf(goal, "#text")?.["#text"] === "check"),
  );
  const ids = configured.map((execution) => `@${textOf(execution, "id") || "default"}`);
  return (ids.length > 0 ? ids : [""]).map((id) => `${prefix}:check${id}`);
}

const TEST_PLUGIN = /^maven-(surefire|failsafe)-plugin$/;
const TEST_PHASE = /(^|-)test(-|$)/;
const TEST_SETTING =
  /^(test(?!containers|ng)|skip\w*(Test|IT|Exec)|maven\.test\.|surefire\.|failsafe\.|junit\.(jupiter|platform)\.|argLine$|jvm$|(excluded)?groups$|enableAssertions$)/i;

/** Whether an element selects, wraps or configures tests. `used` is the text of the test plugins. */
function configuresTests(element: Element, parent: Element, used: string): boolean {
  const name = nameOf(element);
  if (/version$/i.test(name)) return false;
  if (TEST_PLUGIN.test(textOf(parent, "artifactId"))) return name === "configuration" || name === "executions";
  if (name === "execution")
    return TEST_PHASE.test(textOf(element, "phase")) || /^default-test/.test(textOf(element, "id"));
  return TEST_SETTING.test(name) || ("properties" in parent && used.includes(`\${${name}}`));
}

const keyOf = (element: Element) =>
  [nameOf(element), ...["artifactId", "classifier", "id"].map((name) => textOf(element, name))].join();

/** The head's POM with the base's test settings, or undefined if they are the same already. */
export function mergePom(before: string, after: string): string | undefined {
  const base = projectOf(before);
  const head = projectOf(after);
  if (!base || !head) return before;
  const used = JSON.stringify(descendants(base).filter((one) => TEST_PLUGIN.test(textOf(one, "artifactId"))));
  const holdsTestSettings = (element: Element): boolean =>
    childrenOf(element).some((child) => configuresTests(child, element, used) || holdsTestSettings(child));
  // The original tests still need their libraries.
  const isTestLibrary = (element: Element) => "dependency" in element && textOf(element, "scope") === "test";
  const merge = (old: Element | undefined, now: Element): Element => {
    if (childrenOf(now).length === 0 && childrenOf(old).length === 0) return now;
    const unmatched = [...childrenOf(old)];
    const children = childrenOf(now).flatMap((child) => {
      const at = unmatched.findIndex((other) => keyOf(other) === keyOf(child));
      const [match] = at < 0 ? [] : unmatched.splice(at, 1);
      return configuresTests(child, now, used) ? (match ?? []) : merge(match, child);
    });
    const restored = unmatched.filter(
      (child) => old && (configuresTests(child, old, used) || holdsTestSettings(child) || isTestLibrary(child)),
    );
    return { ...now, [nameOf(now)]: [...children, ...restored] };
  };
  const merged = merge(base, head);
  return JSON.stringify(merged) === JSON.stringify(head) ? undefined : new XMLBuilder(OPTIONS).build([merged]);
}
