import { posix } from "node:path";
import type { Change, FileChange, Overlay } from "forge-agent";
import { nodesOf, parse, replacing, type SgNode } from "forge-agent/kit";
import { splice } from "#kit";
import { isTestName } from "./declared-tests.js";
import { type Module, packageOf, readModules } from "./project.js";

const BUILT_IN = /^(init|TestMain|append|cap|clear|close|copy|delete|len|make|max|min|new|panic|recover)$/;
const SETTER = /^([Ss]et|Unset|Register|Enable|Disable|Use|Init|Chdir|WriteFile)/;
const DECLARATIONS = [
  "function_declaration",
  "method_declaration",
  "var_declaration",
  "const_declaration",
  "type_declaration",
];

/** Whether a test assigns to, or calls a setter of, something that it didn't declare. */
function changesGlobalState(test: SgNode): boolean {
  const declared = nodesOf(test, "short_var_declaration", "range_clause", "var_spec", "parameter_declaration");
  const own = new Set(
    declared.flatMap((node) => (node.field("left") ?? node).children().map((child) => child.text())).concat("_"),
  );
  const setters = nodesOf(test, "call_expression")
    .flatMap((call) => call.field("function") ?? [])
    .filter((callee) => SETTER.test((callee.field("field") ?? callee).text()));
  const assigned = nodesOf(test, "assignment_statement").flatMap((node) => node.field("left") ?? []);
  return [...setters, ...assigned].some((node) => !own.has(node.find({ rule: { kind: "identifier" } })?.text() ?? "_"));
}

/** Whether a change to one test file can affect the package's other tests, which share its names and its process. */
export function affectsPackage({ path, before, after }: Pick<FileChange, "path" | "before" | "after">): boolean {
  const [olds = [], news = []] = [before, after].map((text) =>
    parse(path, text ?? "")
      ?.children()
      .filter((node) => DECLARATIONS.includes(String(node.kind()))),
  );
  const only = (these: SgNode[], those: SgNode[]) => {
    const texts = new Set(those.map((node) => node.text()));
    return these.filter((node) => !texts.has(node.text()));
  };
  const nameOf = (node: SgNode) => (node.is("function_declaration") ? (node.field("name")?.text() ?? "") : "");
  return (
    only(olds, news).some((node) => !isTestName(nameOf(node))) ||
    only(news, olds).some(
      (node) =>
        node.is("method_declaration") ||
        node.is("var_declaration") ||
        BUILT_IN.test(nameOf(node)) ||
        changesGlobalState(node),
    )
  );
}

export function withPackageTests({ base, files }: Change, overlay: Overlay): Overlay {
  // A selection runs without vet, which would refuse an old example whose subject has a new name.
  const { only = { files: base.paths.filter((path) => path.endsWith("_test.go")) } } = overlay;
  const folders = files
    .filter((file) => file.path.endsWith("_test.go") && affectsPackage(file))
    .map(({ path }) => posix.dirname(path));
  const neighbours = base.paths.filter((path) => path.endsWith("_test.go") && folders.includes(posix.dirname(path)));
  return { ...overlay, only: { ...only, files: [...new Set([...(only.files ?? []), ...neighbours])] } };
}

/** If a package moved or the module has a new name, its old tests go along, and old imports of it follow. */
export async function followPackages({ base, head, files }: Change, overlay: Overlay): Promise<Overlay> {
  const isCode = (path: string) => path.endsWith(".go") && !path.endsWith("_test.go");
  const staying = new Set(head.paths.filter(isCode).map(posix.dirname));
  const moves = new Map(
    files.flatMap(({ path, movedFrom }) =>
      movedFrom?.endsWith(".go") &&
      !staying.has(posix.dirname(movedFrom)) &&
      base.paths.some((old) => isCode(old) && posix.dirname(old) === posix.dirname(movedFrom))
        ? [[posix.dirname(movedFrom), posix.dirname(path)]]
        : [],
    ),
  );
  if (moves.size === 0 && !files.some(({ path }) => posix.basename(path) === "go.mod")) return overlay;
  const [oldModules, newModules] = await Promise.all([readModules(base), readModules(head)]);
  const importOf = (tree: typeof base, modules: Module[], folder: string) => {
    const module = packageOf(tree, modules, `${folder}/any.go`)?.module;
    return module && `"${posix.join(module.path, posix.relative(module.folder, folder))}"`;
  };
  const imports = new Map(
    [...new Set(base.paths.filter(isCode).map(posix.dirname))].map((folder) => [
      importOf(base, oldModules, folder),
      importOf(head, newModules, moves.get(folder) ?? folder),
    ]),
  );
  const edits = { ...overlay.edits };
  const places = new Map<string, string>();
  for (const path of (overlay.restore ?? []).filter(base.has)) {
    const [from, to] =
      [...moves].find(
        ([folder]) => posix.dirname(path) === folder || path.startsWith(posix.join(folder, "testdata/")),
      ) ?? [];
    const text = edits[path] ?? (await base.read(path));
    if (text === null) continue;
    const root = path.endsWith(".go") ? parse(path, text) : undefined;
    const specs = root ? nodesOf(root, "import_spec").flatMap((spec) => spec.field("path") ?? []) : [];
    const relinked = splice(
      text,
      specs.map((spec) => replacing(spec, imports.get(spec.text()) ?? spec.text())),
    );
    const place = from && to ? posix.join(to, posix.relative(from, path)) : path;
    if (place !== path) edits[path] = null;
    if (place !== path || relinked !== text) edits[place] = relinked;
    places.set(path, place);
  }
  const only = overlay.only && { files: overlay.only.files?.map((path) => places.get(path) ?? path) };
  return { ...overlay, edits, only };
}
