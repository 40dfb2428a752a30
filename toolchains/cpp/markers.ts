import {
  childrenOfKind,
  type FunctionSyntax,
  fieldNode,
  fieldText,
  insertAt,
  kindOf,
  type MarkedFile,
  type MarkerSyntax,
  namedChildren,
  nodesOf,
  type SgNode,
  type Splice,
  spanOf,
} from "forge-agent/kit";

const LOOPS = ["for_statement", "for_range_loop", "while_statement", "do_statement"];

/** It includes no header, which would come before the file's own feature macros. */
const SUPPORT = `#ifndef FORGE_RAN
#define FORGE_QUOTE(text) #text
#define FORGE_SYMBOL(prefix, name) __asm__(FORGE_QUOTE(prefix) name)
extern int forge_creat(const char *, unsigned) FORGE_SYMBOL(__USER_LABEL_PREFIX__, "creat");
extern int forge_close(int) FORGE_SYMBOL(__USER_LABEL_PREFIX__, "close");
#define FORGE_RAN(path) { static char forge_seen; if (!__atomic_test_and_set(&forge_seen, __ATOMIC_RELAXED) && forge_close(forge_creat(path, 0600))) __builtin_trap(); }
#ifdef __cplusplus
#define FORGE_ZERO(...) {}
#else
#define FORGE_ZERO(...) (__VA_ARGS__){0}
#endif
#endif
#line 1
`;

const signatureOf = ({ node, body }: Pick<FunctionSyntax, "node" | "body">): string =>
  node.text().slice(0, spanOf(body).start - spanOf(node).start);

const isInBody = (node: SgNode): boolean => node.ancestors().some((outer) => kindOf(outer) === "compound_statement");

/** The grammar doesn't expand macros, so it can take a class or a loop for a function. Those are left out. */
const functions = (root: SgNode): FunctionSyntax[] =>
  nodesOf(root, "function_definition").flatMap((node) => {
    const body = node.field("body");
    const declarator = fieldNode(node, "declarator")?.find({ rule: { kind: "function_declarator" } });
    if (!body || !declarator || isInBody(node)) return [];
    const names = fieldText(declarator, "declarator").split("::");
    const type = node.ancestors().find((outer) => /^(class|struct)_specifier$/.test(kindOf(outer)));
    const isUnmarkable = /\b(constexpr|consteval|\w*CONSTEXPR\w*|__device__|__global__)\b/.test(
      signatureOf({ node, body }),
    );
    return [{ node, body, name: names.at(-1) ?? "", owner: names.at(-2) ?? fieldText(type, "name"), isUnmarkable }];
  });

const bodiesOf = (root: SgNode): SgNode[] => functions(root).map(({ body }) => body);

/** The nodes of these kinds in these bodies. */
const within = (bodies: SgNode[], ...kinds: string[]): SgNode[] => bodies.flatMap((body) => nodesOf(body, ...kinds));

function statementsOf(block: SgNode): SgNode[] {
  if (kindOf(block.parent()) === "switch_statement") return [];
  return namedChildren(block).slice(fieldNode(block, "value") ? 1 : 0);
}

/** After a macro with no semicolon, the next statement may be that macro's body. */
function insertBefore(statement: SgNode, code: string): Splice | undefined {
  const previous = statement.prevAll().find((node) => kindOf(node) !== "comment" && node.text() !== "");
  if (previous && !/([;{}:]|#endif)\s*$/.test(previous.text())) return undefined;
  return insertAt(spanOf(statement).start, statement.text().startsWith("#") ? `${code}\n` : `${code} `);
}

function bareBranches(root: SgNode): SgNode[] {
  const bodies = bodiesOf(root);
  const branches = [
    ...within(bodies, "if_statement").map((node) => fieldNode(node, "consequence")),
    ...within(bodies, "else_clause").map((node) => namedChildren(node)[0]),
    ...within(bodies, ...LOOPS).map((node) => fieldNode(node, "body")),
  ];
  return branches.flatMap((branch) => (branch?.text().endsWith(";") ? branch : []));
}

/** Undefined for a reference or a deduced type, which has no default, and for a constructor that works before its body. */
function earlyReturn({ node }: FunctionSyntax): string | undefined {
  if (childrenOfKind(node, "field_initializer_list").length > 0) return undefined;
  const type = fieldNode(node, "type");
  const declarator = kindOf(fieldNode(node, "declarator"));
  if (declarator === "reference_declarator" || kindOf(type) === "placeholder_type_specifier") return undefined;
  if (declarator === "pointer_declarator") return "if (1) return 0;";
  if (!type || type.text() === "void") return "if (1) return;";
  if (/^(primitive_type|sized_type_specifier)$/.test(kindOf(type))) return "if (1) return 0;";
  return `if (1) return FORGE_ZERO(${type.text()});`;
}

const INCLUDE_GUARD = /^#\s*if(?:ndef\s+|\s*!\s*defined\s*\(?\s*)(\w+)\W+define\s+\1\b/;
/** A header's C++ part, and the body of a library that is one header. */
const OWN_PART = /^#\s*if(?:def\s+|\s+defined\s*\(?\s*)(__cplusplus|\w+_IMPLEMENTATION)\s*\)?\s*\n/;

/** Whether an `#if` holds code that every platform builds. */
function isAlwaysBuilt(node: SgNode): boolean {
  const text = node.text().replace(/\/\/.*|\/\*[\s\S]*?\*\//g, "");
  return INCLUDE_GUARD.test(text) || (OWN_PART.test(text) && !fieldNode(node, "alternative"));
}

export const markers: MarkerSyntax = {
  functions,
  blocks: (root) => within(bodiesOf(root), "compound_statement", "case_statement").map(statementsOf),
  marker: (index: number, { marks }: MarkedFile) => `FORGE_RAN("${marks}${index}")`,
  exits: ["return_statement", "throw_statement", "break_statement", "continue_statement", "goto_statement"],
  support: ({ text }) => [insertAt(text.startsWith("\uFEFF") ? 1 : 0, SUPPORT)],
  insertBefore,
  bareBranches,
  earlyReturn,
  placeholder: /^(throw\b|\(void\) ?\w+;$)/,
  conditionalCode: (root) =>
    nodesOf(root, "preproc_if", "preproc_ifdef")
      .filter((node) => !isAlwaysBuilt(node))
      .map(spanOf),
};
