import { existsSync } from "node:fs";
import { posix } from "node:path";
import { fieldNode, fieldText, kindOf, nodesOf, type SgNode, stringValue } from "forge-agent/kit";
import { indexBy, linesAddedTo, pathSuffixes, type ReferenceRules } from "#kit";

const BUILD_FILE =
  /(^|\/)(CMakeLists\.txt|[^/]*\.cmake|(GNUm|M|m)akefile[^/]*|meson\.build|conanfile\.\w+|vcpkg\.json|\.gitmodules)$/;
/** Commands by which a build gets headers that the repository doesn't hold. */
const BRINGS_HEADERS =
  /find_package|find_path|FetchContent|ExternalProject|CPMAddPackage|pkg[-_]|configure_file|custom_command|generate|dependency|requires|submodule/i;

/** Whether an include is switched off, or depends on the header being there. */
const isOptional = (include: SgNode): boolean =>
  include.ancestors().some((around) => {
    const condition = kindOf(around).startsWith("preproc_")
      ? fieldText(around, "condition") || fieldText(around, "name")
      : "";
    return /^0$|HAVE_/.test(condition);
  });

export default {
  referencesIn(root) {
    // The grammar can't read this test, so it is looked for in the text.
    const probes = root.text().match(/__has_include.*/g) ?? [];
    return nodesOf(root, "preproc_include")
      .filter((node) => !isOptional(node))
      .map((node) => ({ module: stringValue(fieldNode(node, "path")) ?? fieldText(node, "path").slice(1, -1), node }))
      .filter(({ module }) => !probes.some((probe) => probe.includes(module)));
  },
  createResolver(tree, change) {
    const ending = indexBy(tree.paths, (path) => pathSuffixes(path.replace(/\.(in|cmake|cmakein)$/, "")));
    const hasNewSources = BRINGS_HEADERS.test(linesAddedTo(change, BUILD_FILE));
    return async (header, from) => {
      const beside = posix.join(posix.dirname(from), header);
      // The include path isn't known, so any file whose path ends so may be the one.
      const files = tree.has(beside) ? [beside] : ending(posix.normalize(header).replaceAll("../", ""));
      if (files.length > 0) return files;
      if (hasNewSources || existsSync(posix.join("/usr/include", header))) return undefined;
      const scripts = await tree.readAll(tree.paths.filter((path) => BUILD_FILE.test(path)));
      return scripts.some((script) => script?.includes(posix.basename(header))) ? undefined : [];
    };
  },
} satisfies ReferenceRules;
