import type { Change, Tree } from "forge-agent";
import type { Exports, ReferenceRules, ResolveModule } from "#syntax";
import { languageOf, nodesOf, parse, type SgNode } from "#syntax";

/** A reference is `found` in a file, is certainly `missing`, or is `unknown`. */
export type Lookup = { state: "found"; file: string } | { state: "missing" | "unknown" };

const UNKNOWN: Lookup = { state: "unknown" };
const MISSING: Lookup = { state: "missing" };
const ANYTHING: Exports = { names: [], mayHave: () => true };

export const parseSource = (path: string, text: string | null): SgNode | undefined =>
  text === null ? undefined : parse(path, text.replace(/^\uFEFF/, ""));

/** The modules of one language, on one side of a change. It reads only the files that it is asked about. */
export class ModuleIndex {
  readonly #exports = new Map<string, Promise<Exports>>();
  readonly #modules = new Map<string, ReturnType<ResolveModule>>();
  readonly #resolve: ResolveModule;

  constructor(
    private readonly language: string,
    private readonly rules: ReferenceRules,
    private readonly tree: Tree,
    change: Change,
  ) {
    this.#resolve = rules.createResolver(tree, change);
  }

  readExports(path: string): Promise<Exports> {
    const known = this.#exports.get(path) ?? this.#parseExports(path);
    this.#exports.set(path, known);
    return known;
  }

  /** Looks for a module, or for a name in it and in what it re-exports. */
  async lookUp(from: string, module: string, name?: string): Promise<Lookup> {
    const files = await this.#filesOf(module, from);
    if (!files) return UNKNOWN;
    const [file] = files;
    if (file === undefined) return MISSING;
    if (name === undefined) return { state: "found", file };
    const declared = await this.#findName(files, name);
    const submodule = module && declared.state !== "found" && this.rules.submodule?.(module, name);
    const asModule = submodule ? await this.lookUp(from, submodule) : MISSING;
    return asModule.state === "missing" ? declared : asModule;
  }

  #filesOf(module: string, from: string): ReturnType<ResolveModule> {
    const key = `${from}\0${module}`;
    const known = this.#modules.get(key) ?? this.#resolve(module, from);
    this.#modules.set(key, known);
    return known;
  }

  async #findName(files: string[], name: string): Promise<Lookup> {
    let result = MISSING;
    const queue = new Set(files);
    for (const file of queue) {
      const { names, reexports = [], mayHave } = await this.readExports(file);
      if (names.includes(name)) return { state: "found", file };
      if (mayHave?.(name)) result = UNKNOWN;
      for (const module of reexports) {
        const sources = (await this.#filesOf(module, file)) ?? [];
        if (sources.length === 0) result = UNKNOWN;
        for (const source of sources) queue.add(source);
      }
    }
    return result;
  }

  async #parseExports(path: string): Promise<Exports> {
    if (!this.tree.has(path)) return { names: [] };
    if (languageOf(path) !== this.language || !this.rules.exportsOf) return ANYTHING;
    const root = parseSource(path, await this.tree.read(path));
    if (!root) return ANYTHING;
    const exports = this.rules.exportsOf(root, path);
    // Syntax that the grammar doesn't know may hide a declaration.
    return nodesOf(root, "ERROR").length > 0 ? { ...exports, mayHave: () => true } : exports;
  }
}
