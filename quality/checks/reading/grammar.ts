import type { Language } from "forge-agent/kit/syntax";

export type Group =
  | "routines"
  | "branches"
  | "switches"
  | "tables"
  | "lists"
  | "bindings"
  | "calls"
  | "numbers"
  | "strings"
  | "comments"
  | "names";

/** Node kinds by what they are for. A query may name only kinds that its grammar has. */
const KINDS: Record<Language, Record<Group, string>> = {
  python: {
    routines: "function_definition lambda",
    branches: "if_statement elif_clause conditional_expression",
    switches: "match_statement",
    tables: "dictionary list tuple",
    lists: "list tuple set dictionary",
    bindings: "assignment augmented_assignment",
    calls: "call",
    numbers: "integer float",
    strings: "string",
    comments: "comment",
    names: "identifier",
  },
  typescript: {
    routines:
      "function_declaration generator_function_declaration method_definition function_expression arrow_function",
    branches: "if_statement ternary_expression",
    switches: "switch_statement",
    tables: "object array",
    lists: "array",
    bindings: "variable_declarator assignment_expression augmented_assignment_expression public_field_definition",
    calls: "call_expression",
    numbers: "number",
    strings: "string template_string",
    comments: "comment",
    names: "identifier property_identifier",
  },
  go: {
    routines: "function_declaration method_declaration func_literal",
    branches: "if_statement",
    switches: "expression_switch_statement",
    tables: "composite_literal",
    lists: "literal_value",
    bindings: "const_spec var_spec short_var_declaration assignment_statement",
    calls: "call_expression",
    numbers: "int_literal float_literal",
    strings: "interpreted_string_literal raw_string_literal",
    comments: "comment",
    names: "identifier field_identifier",
  },
  rust: {
    routines: "function_item",
    branches: "if_expression",
    switches: "match_expression",
    tables: "array_expression",
    lists: "array_expression token_tree",
    bindings: "const_item static_item let_declaration assignment_expression compound_assignment_expr",
    calls: "call_expression",
    numbers: "integer_literal float_literal",
    strings: "string_literal raw_string_literal",
    comments: "line_comment block_comment",
    names: "identifier",
  },
  java: {
    routines: "method_declaration constructor_declaration",
    branches: "if_statement ternary_expression",
    switches: "switch_expression",
    tables: "array_initializer method_invocation",
    lists: "array_initializer argument_list",
    bindings: "variable_declarator assignment_expression",
    calls: "method_invocation",
    numbers: "decimal_integer_literal hex_integer_literal decimal_floating_point_literal",
    strings: "string_literal",
    comments: "line_comment block_comment",
    names: "identifier",
  },
  cpp: {
    routines: "function_definition",
    branches: "if_statement conditional_expression",
    switches: "switch_statement",
    tables: "initializer_list",
    lists: "initializer_list",
    bindings: "init_declarator assignment_expression",
    calls: "call_expression",
    numbers: "number_literal",
    strings: "string_literal raw_string_literal",
    comments: "comment",
    names: "identifier",
  },
};

export const kinds = (names: string): ReadonlySet<string> => new Set(names.trim().split(/\s+/));

export const kindsIn = (language: Language, ...groups: Group[]): string[] =>
  groups.flatMap((group) => KINDS[language][group].split(" "));

const inAny = (group: Group) => kinds(Object.values(KINDS).reduce((all, one) => `${all} ${one[group]}`, ""));

export const ROUTINES = inAny("routines");
export const BRANCHES = inAny("branches");
export const NUMBERS = inAny("numbers");
export const STRINGS = inAny("strings");
export const COMMENTS = inAny("comments");
export const BINDINGS = inAny("bindings");
export const LOOPS = kinds(`for_statement for_in_statement for_expression enhanced_for_statement for_range_loop
  while_statement while_expression`);
export const BLOCKS = kinds("block statement_block compound_statement constructor_body statement_list");
export const CALLS = kinds(`call call_expression method_invocation macro_invocation new_expression
  object_creation_expression`);
export const MEMBERS = kinds("attribute member_expression selector_expression field_expression field_access");
export const RETURNS = kinds("return_statement return_expression");
export const THROWS = kinds("raise_statement throw_statement");
export const CLASSES = kinds(`class_definition class_declaration abstract_class_declaration class interface_declaration
  enum_declaration record_declaration impl_item trait_item class_specifier struct_specifier`);
