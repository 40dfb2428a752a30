import { posix } from "node:path";
import type { Tree } from "forge-agent";
import { nodesOf, parse, type SgNode } from "forge-agent/kit";
import { listAt, readToml, stringsAt, type Table, tableAt, valueAt } from "#kit";
import { readSection } from "./ini.js";

/** What one folder's pyproject.toml, setup.cfg, setup.py and Pipfile declare. */
export interface Manifest {
  name?: string;
  version?: string;
  requires: string[];
  /** Extras and dependency groups. */
  groups: Record<string, string[]>;
  /** Where a requirement comes from, if not from an index: a folder of the tree, or a URL. */
  sources: Record<string, string>;
  /** The folders that hold its packages. */
  roots: string[];
  entryPoints: Record<string, Table>;
  /** Modules that its build would write from the git tag. */
  versionFiles: string[];
  /** It has code to compile, so it must really be installed. */
  isNative: boolean;
}

export const canonical = (name: string): string => name.toLowerCase().replace(/[-_.]+/g, "-");

/** Poetry's and Pipenv's way to write a version range, in pip's. */
function rangeOf(range: string): string {
  const [, sign, version = ""] = range.trim().match(/^(\^|~(?!=)|(?=\d))\s*(\d[^\s,|]*)$/) ?? [];
  if (sign === undefined) return /[|^]|^\*?$/.test(range) ? "" : range;
  if (sign === "") return `==${version}`;
  const parts = version.split(".").map((part) => Number.parseInt(part, 10));
  const leading = parts.findIndex((part) => part > 0);
  const fixed = sign === "~" ? Math.min(1, parts.length - 1) : leading < 0 ? parts.length - 1 : leading;
  return `>=${version},<${[...parts.slice(0, fixed), (parts[fixed] ?? 0) + 1].join(".")}`;
}

const fromTable = (table: Table): string[] =>
  Object.entries(table).flatMap(([name, spec]) => {
    if (name === "python" || valueAt(spec, "optional")) return [];
    const extras = stringsAt(spec, "extras");
    const range = typeof spec === "string" ? spec : (stringsAt(spec, "version")[0] ?? "");
    return [`${name}${extras.length > 0 ? `[${extras}]` : ""}${rangeOf(range)}`, ...stringsAt(spec, "markers")].join(
      "; ",
    );
  });

function sourcesOf(...tables: Table[]): Manifest["sources"] {
  const entries = tables.flatMap(Object.entries).flatMap(([name, spec]) => {
    const [git] = stringsAt(spec, "git");
    const revision = ["rev", "tag", "branch", "ref"].flatMap((key) => stringsAt(spec, key)).slice(0, 1);
    const source = git
      ? [`git+${git}`, ...revision].join("@")
      : (stringsAt(spec, "path")[0] ?? stringsAt(spec, "url")[0]);
    return source ? [[canonical(name), source]] : [];
  });
  return Object.fromEntries(entries);
}

/** The literal arguments of `setup(...)`. Running setup.py would need its build tools. */
function readSetupScript(text: string | null): Table {
  const root = text === null ? undefined : parse("setup.py", text);
  if (!root) return {};
  const assigned = new Map(
    nodesOf(root, "assignment").map((node) => [node.field("left")?.text(), node.field("right")]),
  );
  const literal = (node: SgNode | null | undefined, depth = 0): unknown => {
    const inner = (child: SgNode | null | undefined) => (depth < 6 ? literal(child, depth + 1) : undefined);
    if (!node) return undefined;
    if (node.is("identifier")) return inner(assigned.get(node.text()));
    if (node.is("string")) return nodesOf(node, "string_content")[0]?.text() ?? "";
    if (node.is("list") || node.is("tuple") || node.is("binary_operator")) return node.children().flatMap(inner);
    const pairs = node.is("dictionary") ? node.children().filter((child) => child.is("pair")) : undefined;
    return pairs && Object.fromEntries(pairs.map((pair) => [inner(pair.field("key")), inner(pair.field("value"))]));
  };
  const calls = nodesOf(root, "call").filter((call) => call.field("function")?.text().split(".").at(-1) === "setup");
  const keywords = calls
    .flatMap((call) => call.field("arguments")?.children() ?? [])
    .filter((node) => node.is("keyword_argument"));
  return Object.fromEntries(keywords.map((node) => [node.field("name")?.text(), literal(node.field("value")) ?? true]));
}

function groupsOf(pyproject: Table): Manifest["groups"] {
  const declared = tableAt(pyproject, "dependency-groups");
  const expand = (name: string, seen: string[]): string[] =>
    listAt(declared, name).flatMap((item) => {
      const [included] = stringsAt(item, "include-group");
      if (typeof item === "string") return item;
      return included && !seen.includes(included) ? expand(included, [...seen, included]) : [];
    });
  return Object.fromEntries(Object.keys(declared).map((name) => [name, expand(name, [name])]));
}

const entryPointsOf = (table: Table): Manifest["entryPoints"] =>
  Object.fromEntries(
    Object.keys(table).map((group) => [
      group,
      Object.fromEntries(stringsAt(table, group).map((line) => line.split("=").map((side) => side.trim()))),
    ]),
  );

export async function readManifest(tree: Tree, folder: string): Promise<Manifest> {
  const at = (name: string) => posix.join(folder, name);
  const [pyproject, pipfile, [cfgText, script]] = await Promise.all([
    readToml(tree, at("pyproject.toml")),
    readToml(tree, at("Pipfile")),
    tree.readAll([at("setup.cfg"), at("setup.py")]),
  ]);
  const cfg = (section: string) => readSection(cfgText ?? "", section);
  const project = tableAt(pyproject, "project");
  const tool = tableAt(pyproject, "tool");
  const setup = readSetupScript(script ?? null);
  const poetry = tableAt(tool, "poetry");
  const poetryGroups = Object.keys(tableAt(poetry, "group")).map(
    (name) => [name, tableAt(poetry, "group", name, "dependencies")] as const,
  );
  const first = (key: string) => [project, poetry, cfg("metadata"), setup].flatMap((table) => stringsAt(table, key))[0];

  const hatchDependencies = (env: string) =>
    ["dependencies", "extra-dependencies"].flatMap((key) => stringsAt(tool, "hatch", "envs", env, key));
  const groups: Manifest["groups"] = {};
  for (const table of [
    groupsOf(pyproject),
    tableAt(project, "optional-dependencies"),
    tableAt(tool, "pdm", "dev-dependencies"),
    tableAt(setup, "extras_require"),
    cfg("options.extras_require"),
    Object.fromEntries(poetryGroups.map(([name, table]) => [name, fromTable(table)])),
    { test: [...stringsAt(setup, "tests_require"), ...stringsAt(cfg("options"), "tests_require")] },
    { test: ["hatch-test", "test"].flatMap(hatchDependencies), dev: hatchDependencies("default") },
    { dev: [...fromTable(tableAt(poetry, "dev-dependencies")), ...fromTable(tableAt(pipfile, "dev-packages"))] },
    { dev: ["uv", "rye"].flatMap((name) => stringsAt(tool, name, "dev-dependencies")) },
  ])
    for (const name of Object.keys(table))
      groups[canonical(name)] = [...(groups[canonical(name)] ?? []), ...stringsAt(table, name)];

  const roots = [
    ...stringsAt(tool, "setuptools", "package-dir", ""),
    ...stringsAt(tool, "setuptools", "packages", "find", "where"),
    ...stringsAt(tool, "hatch", "build", "targets", "wheel", "packages").map(posix.dirname),
    ...stringsAt(tool, "maturin", "python-source"),
    ...listAt(poetry, "packages").flatMap((entry) => stringsAt(entry, "from")),
    ...stringsAt(setup, "package_dir", ""),
    ...stringsAt(cfg("options"), "package_dir").flatMap((line) => line.match(/^=\s*(.+)/)?.[1] ?? []),
  ];
  const hasSrc = !tree.has(at("src/__init__.py")) && tree.paths.some((path) => path.startsWith(at("src/")));
  return {
    name: first("name"),
    version: first("version")?.match(/^\d\S*$/)?.[0],
    requires: [
      ...stringsAt(project, "dependencies"),
      ...[setup, cfg("options")].flatMap((table) => stringsAt(table, "install_requires")),
      ...fromTable({ ...tableAt(poetry, "dependencies"), ...tableAt(pipfile, "packages") }),
    ],
    groups,
    sources: sourcesOf(
      tableAt(tool, "uv", "sources"),
      tableAt(poetry, "dependencies"),
      ...poetryGroups.map(([, table]) => table),
    ),
    roots: [...roots, ...(hasSrc ? ["src"] : []), "."].map(at),
    entryPoints: {
      ...entryPointsOf({ ...cfg("options.entry_points"), ...tableAt(setup, "entry_points") }),
      ...(tableAt(project, "entry-points") as Manifest["entryPoints"]),
      ...(project.scripts || poetry.scripts ? { console_scripts: tableAt(project.scripts ?? poetry.scripts) } : {}),
    },
    versionFiles: [
      ...stringsAt(tool, "hatch", "build", "hooks", "vcs", "version-file"),
      ...["write_to", "version_file"].flatMap((key) => stringsAt(tool, "setuptools_scm", key)),
    ].map(at),
    isNative:
      // A script may pass these to `setup` in any way, as in `setup(**options)`.
      /\b(ext_modules|cffi_modules|rust_extensions)\b/.test(script ?? "") ||
      poetry.build !== undefined ||
      valueAt(tool, "setuptools", "ext-modules") !== undefined ||
      /maturin|mesonpy|scikit_build/.test(stringsAt(pyproject, "build-system", "build-backend").join()),
  };
}
