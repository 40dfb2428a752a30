import { posix } from "node:path";
import type { Role, Tree } from "forge-agent";
import type { CodeSymbol } from "#syntax";
import { ImportGraph } from "./graph/import-graph.js";
import { type GraphReading, indexSources } from "./graph/index-sources.js";
import { indexBy, withoutExtension } from "./graph/paths.js";
import { rankByTerms, termsOf } from "./words.js";

/** The import graph of one tree, with the questions that prompts and reviews ask of it. A package is a folder. */
export class CodeGraph extends ImportGraph {
  /** The source files that are not tests. */
  get code(): string[] {
    return [...this.outlines.keys()].filter((path) => !this.isTest(path));
  }

  /** Each package of the product, with its files and the packages that they import. */
  packages(): Map<string, { files: string[]; imports: string[] }> {
    const { code } = this;
    const filesIn = indexBy(code, (path) => [posix.dirname(path)]);
    return new Map(
      [...new Set(code.map(posix.dirname))].map((folder) => {
        const imported = filesIn(folder).flatMap((path) => this.importsOf(path).map(posix.dirname));
        return [folder, { files: filesIn(folder), imports: [...new Set(imported)].filter((one) => one !== folder) }];
      }),
    );
  }

  exportsOf(path: string): CodeSymbol[] {
    return this.outlines.get(path)?.symbols.filter(({ exported }) => exported) ?? [];
  }

  /** The product's files whose paths and symbols share words with a text, best first. */
  relevantTo(text: string): string[] {
    const ranked = rankByTerms(text, this.code, (path) => {
      const names = this.outlines.get(path)?.symbols.map(({ name }) => name) ?? [];
      return termsOf([withoutExtension(path), withoutExtension(path), ...new Set(names)].join(" "));
    });
    return ranked.filter(({ score }) => score * 3 >= (ranked[0]?.score ?? 0)).map(({ item }) => item);
  }

  /** The test files that import one of `paths` and are named after it, as `test_tax.py` and `TaxTest.java` are. */
  testsNamedAfter(paths: readonly string[]): string[] {
    const subjectOf = (path: string) =>
      posix
        .parse(path)
        .name.toLowerCase()
        .replace(/^tests?_|[._-]?(tests?|spec)$/g, "");
    const twins = paths.flatMap((path) =>
      this.importersOf(path).filter((user) => this.isTest(user) && subjectOf(user) === subjectOf(path)),
    );
    return [...new Set(twins)];
  }
}

/** Reads a tree's code graph. The `graph` service caches it, so prefer that. */
export const readGraph = async (
  tree: Tree,
  roleOf: (path: string) => Role,
  reading: GraphReading,
): Promise<CodeGraph> => new CodeGraph(tree, await indexSources(tree, reading), roleOf);
