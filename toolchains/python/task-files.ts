import type { Tree } from "forge-agent";
import { namedChildren, nodesOf, parse, quote, type SgNode } from "forge-agent/kit";
import { listAt, readToml, stringsAt, type Table, tableAt, valueAt } from "#kit";
import { readToxEnvironment } from "./tox-ini.js";

/** Installs the project with these extras, and these further arguments of pip's. */
function install(tree: Tree, extras: string[], packages: string[]): string[] {
  const isPackage = ["pyproject.toml", "setup.py"].some(tree.has);
  const own = `-e ${quote(extras.length > 0 ? `.[${extras.join(",")}]` : ".")}`;
  return [packages.join(" "), isPackage ? own : ""].filter(Boolean).map((args) => `pip install ${args}`);
}

/** A line of a requirements file, as arguments of pip's. */
const asArguments = (line: string): string =>
  line.startsWith("-") ? line.replace(/^(-\w)\s*/, "$1 ") : quote(line.replace(/\s+#.*/, ""));

/** tox's default environment. tox itself can't run it, because it would clear the variables that load Forge's recorder. */
async function readTox(tree: Tree, pyproject: Table): Promise<string[]> {
  const ini = (await tree.read("tox.ini")) ?? stringsAt(pyproject, "tool", "tox", "legacy_tox_ini")[0];
  const toml = tree.has("tox.toml") ? await readToml(tree, "tox.toml") : tableAt(pyproject, "tool", "tox");
  const env: Table = ini ? readToxEnvironment(ini) : tableAt(toml, "env_run_base");
  const fill = (text: string) =>
    text
      .replace(/\{(toxinidir|tox_root)\}/g, ".")
      .replace(/\{env_?python\}/g, "python")
      .replace(/\{env_?bin_?dir\}\//g, "")
      .replace(/\{(?:posargs|env:\w+|tty:[^:]*)(?::([^{}]*))?\}/g, "$1");
  // In TOML, a command is a list of words, and a table among them stands for its default.
  const words = (command: unknown[]) =>
    command.flatMap((word) => (typeof word === "string" ? word : stringsAt(word, "default")));
  const lines = (...keys: string[]) =>
    keys
      .flatMap((key) => listAt(env, key))
      .map((line) =>
        Array.isArray(line) ? words(line).map(fill).filter(Boolean).map(quote).join(" ") : fill(`${line}`),
      )
      .filter((line) => !line.includes("{"));
  const names = (key: string) => lines(key).flatMap((line) => line.split(/\s*,\s*/));
  const variables = ini
    ? lines("setenv", "set_env").map((line) => line.match(/^(\w+)\s*=\s*(.*)$/)?.slice(1) ?? [])
    : Object.entries(tableAt(env, "set_env")).map(([name, value]) => [name, fill(`${value}`)]);
  const commands = lines("commands_pre", "commands").map((line) => line.replace(/^-\s*/, ""));
  const packages = [
    ...lines("deps").map(asArguments),
    ...names("dependency_groups").map((name) => `--group ${quote(name)}`),
  ];
  if (commands.length === 0 && packages.length === 0) return [];
  return [
    ...install(tree, names("extras"), packages),
    ...variables.flatMap(([name = "", value = ""]) => (/^\w+$/.test(name) ? `export ${name}=${quote(value)}` : [])),
    ...lines("changedir", "change_dir").map((folder) => `cd ${quote(folder)}`),
    ...commands,
  ];
}

/** The literal arguments of `session.install` and `session.run`, in the session that is named for tests. */
async function readNox(tree: Tree): Promise<string[]> {
  const text = await tree.read("noxfile.py");
  const root = text === null ? undefined : parse("noxfile.py", text);
  const isTests = (node: SgNode) => /^(unit_?)?(py)?tests?$|^unit$/.test(node.field("name")?.text() ?? "");
  const session = root && nodesOf(root, "function_definition").find(isTests);
  return (session ? nodesOf(session, "call") : []).flatMap((call) => {
    const method = call
      .field("function")
      ?.text()
      .match(/^\w+\.(install|run|run_install|run_always)$/)?.[1];
    const given = namedChildren(call.field("arguments")).filter((node) => node.is("string"));
    if (!method || given.length === 0 || given.some((node) => nodesOf(node, "interpolation").length > 0)) return [];
    const words = given.map((node) => quote(nodesOf(node, "string_content")[0]?.text() ?? ""));
    return [...(method === "install" ? ["pip install"] : []), ...words].join(" ");
  });
}

function readHatch(tree: Tree, pyproject: Table): string[] {
  const envs = tableAt(pyproject, "tool", "hatch", "envs");
  const env = tableAt(envs["hatch-test"] ?? envs.test ?? envs.default);
  if (Object.keys(env).length === 0) return [];
  const packages = ["dependencies", "extra-dependencies"].flatMap((key) => stringsAt(env, key)).map(asArguments);
  const script = stringsAt(valueAt(env, "scripts", "test") ?? valueAt(env, "scripts", "run"));
  return [
    ...install(tree, stringsAt(env, "features"), [...packages, ...(envs["hatch-test"] ? ["pytest"] : [])]),
    ...script.map((line) => line.replace(/\{args(?::([^{}]*))?\}/g, "$1")).filter((line) => !line.includes("{")),
  ];
}

/** The tool installs every group and extra, whatever they are named. */
function readGroups(tree: Tree, pyproject: Table): string[] {
  if (tree.has("poetry.lock") || valueAt(pyproject, "tool", "poetry"))
    return ["poetry install --all-extras --all-groups"];
  const hasGroups = pyproject["dependency-groups"] || valueAt(pyproject, "project", "optional-dependencies");
  const members = valueAt(pyproject, "tool", "uv", "workspace") ? " --all-packages" : "";
  return tree.has("uv.lock") || hasGroups ? [`uv sync --inexact --all-extras --all-groups${members}`] : [];
}

/** The project's tox, nox and Hatch settings, and its Poetry or uv groups, each as a shell script. */
export async function readTaskScripts(tree: Tree): Promise<{ source: string; script: string }[]> {
  const pyproject = await readToml(tree, "pyproject.toml");
  const found = {
    tox: await readTox(tree, pyproject),
    nox: await readNox(tree),
    Hatch: readHatch(tree, pyproject),
    "the dependency groups": readGroups(tree, pyproject),
  };
  return Object.entries(found).flatMap(([source, lines]) =>
    lines.length > 0 ? { source, script: lines.join("\n") } : [],
  );
}
