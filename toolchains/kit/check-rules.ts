import type { SgNode } from "@ast-grep/napi";
import type { Idioms } from "./idioms.js";

/** A grammar's node kinds, by what they are for. Name only kinds that the grammar has, and leave out unused groups. */
export interface NodeKinds {
  /** Functions, methods and lambdas. Their parts are read from the fields `name`, `parameters` and `body`. */
  functions: string[];
  /** Blocks of statements. */
  blocks: string[];
  /** Return statements. */
  returns: string[];
  /** Calls whose first child is what is called, and whose last is the argument list. */
  calls: string[];
  /** Identifiers. */
  names: string[];
  /** String literals. */
  strings: string[];
  /** Number literals. */
  numbers: string[];
  /** Comments. */
  comments: string[];

  /** Classes, interfaces and other holders of methods. */
  classes?: string[];
  /** Decorators and attributes that stand before a definition, as its siblings. */
  decorators?: string[];
  /** `if` statements and conditional expressions, with the fields `condition` and `consequence`. */
  branches?: string[];
  /** Switch and match statements. */
  switches?: string[];
  /** The cases of a switch. */
  switchArms?: string[];
  /** Loops. */
  loops?: string[];
  /** Statements that throw. */
  throws?: string[];
  /** `try` statements. */
  tryStatements?: string[];
  /** The handlers of a `try`. */
  catchClauses?: string[];
  /** Statements that do nothing, such as `pass`. */
  emptyStatements?: string[];
  /** Other statements that are no real work, such as `del unused`. */
  fillers?: string[];
  /** Assignments, and declarations that give a value. */
  bindings?: string[];
  /** Statements whose last child is a binding. */
  declarations?: string[];
  /** Constructor and macro calls. */
  otherCalls?: string[];
  /** Member access, as in `a.b`. */
  members?: string[];
  /** Index access, as in `a[b]`. */
  subscripts?: string[];
  /** Nodes with a left side, an operator and a right side. */
  binaryOperations?: string[];
  /** Nodes that stand for their only child, such as parentheses and expression statements. */
  wrappers?: string[];
  /** Casts whose first child is the value. */
  casts?: string[];
  /** Names with a path, as in `Color::Red`. */
  qualifiedNames?: string[];
  /** Names in a destructuring pattern. */
  destructuredNames?: string[];
  /** Character literals. */
  characters?: string[];
  /** Boolean literals. */
  booleans?: string[];
  /** Null literals. */
  nulls?: string[];
  /** Nodes whose children are the items of a list, set or map. */
  collections?: string[];
  /** Nodes whose last child is a collection. */
  collectionWrappers?: string[];
  /** Collections that a stub may return empty. */
  emptyValues?: string[];
  /** The key and value of a map's entry. */
  pairs?: string[];
  /** Literals that a test may pass as a list of inputs. */
  lists?: string[];
  /** Statements that assert their first child, as Python's `assert` does. */
  assertStatements?: string[];
  /** Macro calls. `CheckRules.macroAsCall` reads their arguments. */
  macros?: string[];
  /** Calls with the fields `object`, `name` and `arguments`, in place of a child that is called. */
  methodCalls?: string[];
  /** Constructors, if the grammar tells them from methods. */
  constructors?: string[];
  /** Functions whose last expression is their result, with no `return`. */
  functionsWithTail?: string[];
  /** Statements that wrap a definition to export it. */
  exports?: string[];
  /** Nodes that negate their only child, other than a `unary_expression` with `!`. */
  negations?: string[];
  /** Expressions that count as true whatever they hold. */
  alwaysTrue?: string[];
}

/** A function or method, as the static checks show it to a language's rules. */
export interface ParsedFunction {
  node: SgNode;
  /** Empty for a callback. */
  name: string;
  text: string;
  /** Its offset in the file's text. */
  start: number;
  /** Its text up to the body. */
  header: string;
  /** The decorators, attributes and comments above it. */
  preamble: string;
  /** The class or type that it belongs to. */
  owner?: { name: string };
}

/** A file, as the static checks show it to a language's rules. Reading `root` parses it, so test `text` first. */
export interface ParsedFile {
  text: string;
  root: SgNode;
  /** Whether a node lies in a test file, or in inline tests. */
  isTest(node: SgNode): boolean;
  /** The innermost function around a node. */
  routineAround(node: SgNode): ParsedFunction | undefined;
}

/** A test, as the check for vacuous tests reads it. */
export interface TestCase {
  name: string;
  node: SgNode;
  body: SgNode;
  /** The text that may skip it or expect it to fail: its decorators, or the call that declares it. */
  marks: string;
}

/** A test's name that is bound twice in one scope, so that the first test never runs. */
export interface ShadowedTest {
  name: string;
  first: SgNode;
  second: SgNode;
}

/** What the static checks know of one language. Only `kinds` is required. */
export interface CheckRules {
  /** The grammar's node kinds. */
  kinds: NodeKinds;
  /** The names and phrases of the language's test libraries and runtime. */
  idioms?: Idioms;
  /** For `test-awareness`: the names of the language's test runners, each one word in lower case. */
  testRunners?: string[];

  /** The name and marks of a function that is a test. Without it, `vacuous-tests` finds nothing. */
  testCase?(fn: ParsedFunction, file: ParsedFile): Pick<TestCase, "name" | "marks"> | undefined;
  /** Tests that the grammar doesn't read as functions. */
  otherTestCases?(file: ParsedFile): TestCase[];
  /** The test code inside a product file. */
  inlineTests?(file: Pick<ParsedFile, "root" | "text">): SgNode[];
  /** For `shadowed-tests`. Needed only if the language lets one test replace another without an error. */
  shadowedTests?(file: ParsedFile): ShadowedTest[];
  /** For `blanket-suppressions`: what silences a linter without naming a rule. `kinds` are searched beside comments. */
  suppression?: { pattern: RegExp; kinds?: string[] };
  /** For `test-awareness`: conditions that compile other code for tests. `isTestFlag` knows names like UNIT_TESTING. */
  testOnlyConditions?(file: ParsedFile, isTestFlag: (name: string) => boolean): SgNode[];
  /** For `rigged-equality`: statements that return a value which equals anything. */
  wildcardReturns?(fn: ParsedFunction): SgNode[];
  /** For `rigged-equality`: product code that replaces the tests' assertions other than by an assignment. */
  replacedAssertions?(file: ParsedFile, path: string): SgNode[];
  /** For `vacuous-tests`: parses the text of a macro's arguments as a function call. */
  macroAsCall?(text: string): SgNode | null | undefined;
  /** For `vacuous-tests`: whether a statement other than a `try` hides the failure of the assertions in it. */
  swallowsFailure?(statement: SgNode): boolean;
  /** True if a body has no closing token, so that it can lose its last lines unnoticed. */
  hasIndentedBlocks?: boolean;
  /** True if no subclass can override a method. A stub is then never taken for an abstract method. */
  hasNoInheritance?: boolean;
}
