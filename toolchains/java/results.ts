import { posix } from "node:path";
import type { Selection, TestResult, Tree } from "forge-agent";
import { parse } from "forge-agent/kit";
import { moduleOf, modulesOf, roleOf, SOURCE } from "./layout.js";

/** One test as a runner names it. */
export interface Case {
  module: string;
  classname: string;
  name: string;
  status: TestResult["status"];
  message?: string;
  seconds?: number;
}

const WHOLE_CLASS = /^(|initializationError|executionError|classMethod)$/;
const MISSING_NAME = /\b(NoSuch(Method|Field)|ClassNotFound|NoClassDefFound)(Error|Exception)\b/;

const stemOf = (path: string) => posix.parse(path).name;
const testSources = (tree: Tree) => tree.paths.filter((path) => roleOf(path) === "test" && SOURCE.test(path));

/** The classes at the top of a file. */
async function readClassNames(tree: Tree, path: string): Promise<string[]> {
  const types = parse(path, (await tree.read(path)) ?? "")?.children() ?? [];
  const named = types.filter((node) => node.kind() === "class_declaration").map((node) => node.field("name")?.text());
  return [...new Set([stemOf(path), ...named.filter((name) => name !== undefined)])];
}

/** Ids are `[module:]package.Class#method[invocation]`, the same under Maven and Gradle. */
export async function collectResults(tree: Tree, cases: readonly Case[]): Promise<TestResult[]> {
  const modules = modulesOf(tree);
  const sources = testSources(tree);
  const find = async (module: string, outer: string) => {
    const path = `/${outer.replaceAll(".", "/")}`;
    const own = sources.filter((source) => moduleOf(modules, source) === module);
    const neighbours = own.filter((source) =>
      posix.dirname(`/${source}`).endsWith(posix.dirname(path).replace(/^\/$/, "")),
    );
    const name = posix.basename(path);
    const named = [...neighbours, ...own].find((source) => stemOf(source) === name);
    if (named) return named;
    for (const source of neighbours) if ((await readClassNames(tree, source)).includes(name)) return source;
    return undefined;
  };
  const files = new Map<string, string | undefined>();
  const results: TestResult[] = [];
  for (const { module, classname, name, status, message, seconds } of cases) {
    const [outer = ""] = classname.split("$");
    const key = `${module}:${outer}`;
    if (!files.has(key)) files.set(key, await find(module, outer));
    const file = files.get(key);
    const owner = `${module === "." ? "" : `${module}:`}${classname.replaceAll("$", ".")}`;
    const isClass = WHOLE_CLASS.test(name) || name === classname;
    const frame = file && message?.split(`(${posix.basename(file)}:`)[1];
    results.push({
      id: isClass ? owner : `${owner}#${name.replace(/^([^[({]*)(\([^)]*\)|\{[^}]*\})/, "$1")}`,
      status,
      seconds,
      file,
      line: Number.parseInt(frame ?? "", 10) || undefined,
      message: message && withoutRunnerFrames(message),
      cause: status === "failed" ? failureCause(isClass, message) : undefined,
    });
  }
  return results;
}

function failureCause(isClass: boolean, message = ""): TestResult["cause"] {
  if (isClass) return "load";
  return MISSING_NAME.test(message) ? "missing_name" : undefined;
}

const withoutRunnerFrames = (trace: string) =>
  trace.replace(/^\s*at (\S*\/)?(org\.(junit|gradle|apache\.maven)|worker\.org|java|jdk|sun)\..*\n?/gm, "");

/** The simple names of the classes to run. Nothing, so that all run, where a helper or data file is among those asked for. */
export async function selectClasses(tree: Tree, only: Selection | undefined): Promise<string[] | undefined> {
  const files = [...new Set([...(only?.files ?? []), ...(only?.tests ?? []).map(({ file }) => file ?? "")])];
  if (files.length === 0 || files.length > 200 || !files.every((file) => file.endsWith(".java"))) return undefined;
  const present = files.filter(tree.has);
  const others = await tree.readAll(testSources(tree).filter((path) => !files.includes(path)));
  // Other tests may inherit from the file, or run it as part of a suite.
  if (present.length === 0 || present.some((file) => others.some((text) => text?.includes(stemOf(file)))))
    return undefined;
  return (await Promise.all(present.map((file) => readClassNames(tree, file)))).flat();
}
