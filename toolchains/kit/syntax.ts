import { createRequire } from "node:module";
import { extname } from "node:path";
import type { SgNode } from "@ast-grep/napi";

export type { SgNode };
export type Language = "python" | "typescript" | "go" | "rust" | "java" | "cpp";

const EXTENSIONS: Record<Language, string> = {
  python: "py pyi",
  typescript: "ts mts cts tsx js mjs cjs jsx",
  go: "go",
  rust: "rs",
  java: "java",
  cpp: "cpp cc cxx c++ c h hh hpp hxx ipp inl tpp",
};
const LANGUAGES = new Map(
  Object.entries(EXTENSIONS).flatMap(([language, extensions]) =>
    extensions.split(" ").map((extension) => [`.${extension}`, language as Language]),
  ),
);

/** JavaScript counts as TypeScript, and C as C++. */
export const languageOf = (path: string): Language | undefined => LANGUAGES.get(extname(path));

const require = createRequire(import.meta.url);
let astGrep: typeof import("@ast-grep/napi") | undefined;

function load(): NonNullable<typeof astGrep> {
  const loaded: NonNullable<typeof astGrep> = require("@ast-grep/napi");
  const grammars = ["python", "go", "rust", "java", "cpp"].map((name) => [name, require(`@ast-grep/lang-${name}`)]);
  // It takes one call for the whole process, and ignores those of later threads.
  loaded.registerDynamicLanguage(Object.fromEntries(grammars));
  return loaded;
}

/** The root of a file's syntax tree, or nothing for a language with no grammar. */
export function parse(path: string, text: string): SgNode | undefined {
  const language = languageOf(path);
  if (!language) return undefined;
  astGrep ??= load();
  // TSX reads JavaScript too, but not TypeScript's `<T>value`.
  const scriptGrammar = /\.[mc]?ts$/.test(path) ? "TypeScript" : "Tsx";
  return astGrep.parse(language === "typescript" ? scriptGrammar : language, text).root();
}

/** The line on which a node starts, from 1. */
export const lineOf = (node: SgNode): number => node.range().start.line + 1;

/** Every node under `node` that is of one of these kinds. Each must be a kind that the node's grammar has. */
export const nodesOf = (node: SgNode, ...kinds: string[]): SgNode[] =>
  node.findAll({ rule: { any: kinds.map((kind) => ({ kind })) } });
