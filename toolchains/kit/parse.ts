import { createRequire } from "node:module";
import { extname } from "node:path";
import { fileURLToPath } from "node:url";
import type { SgNode } from "@ast-grep/napi";
import type { Language } from "./language.js";
import { allLanguages, findLanguage } from "./languages.js";

type AstGrep = typeof import("@ast-grep/napi");

const require = createRequire(import.meta.url);
let astGrep: AstGrep | undefined;
let registered: Set<string> | undefined;

const hasGrammarPackage = ({ grammar }: Language) => grammar.startsWith("file:");

/** ast-grep takes one registration for the whole process, and ignores later ones. */
function registerGrammars(library: AstGrep): Set<string> {
  const languages = allLanguages().filter(hasGrammarPackage);
  const grammars = languages.map(({ name, grammar }) => [name, require(fileURLToPath(grammar))]);
  library.registerDynamicLanguage(Object.fromEntries(grammars));
  return new Set(languages.map(({ name }) => name));
}

/** The root of a file's syntax tree, or undefined if Forge doesn't know the file's language. */
export function parse(path: string, text: string): SgNode | undefined {
  const language = findLanguage(path);
  if (!language) return undefined;
  astGrep ??= require("@ast-grep/napi") as AstGrep;
  const builtIn = language.grammarByExtension?.[extname(path)];
  if (builtIn || !hasGrammarPackage(language)) return astGrep.parse(builtIn ?? language.grammar, text).root();

  registered ??= registerGrammars(astGrep);
  if (!registered.has(language.name))
    throw new Error(`The language ${language.name} was added after parsing began. Add it in its plugin's \`apply\`.`);
  return astGrep.parse(language.name, text).root();
}
