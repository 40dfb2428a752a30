import {
  type Expectation,
  isSurelyReached,
  namedChildren,
  nodesOf,
  replacing,
  type SgNode,
  type TestSyntax,
  wrongLiteral,
} from "forge-agent/kit";

const FLOW = { through: ["expression_statement"], exits: ["return_statement"] };
const UNTHROWN = "java.nio.charset.CoderMalfunctionError.class";

const nameOf = (call: SgNode) => call.field("name")?.text() ?? "";
const argumentsOf = (call: SgNode) => namedChildren(call.field("arguments"));
const isString = (node: SgNode | undefined) => node?.kind() === "string_literal";

/** The call that a chain such as `assertThat(x).as("y").isEqualTo(1)` starts from. */
function firstCall(call: SgNode): SgNode {
  const object = call.field("object");
  return object?.kind() === "method_invocation" ? firstCall(object) : call;
}

function wrongEdit(call: SgNode) {
  const args = argumentsOf(call);
  const [first, second, third] = args;
  // Soft assertions hang on an object, and fail only if something later asks them to.
  if (!first || /^[a-z]\w*$/.test(firstCall(call).field("object")?.text() ?? "")) return undefined;
  switch (nameOf(call)) {
    case "assertEquals":
      // JUnit 4 takes its message first, and JUnit 5 last.
      if (!third) return wrongLiteral(first) ?? wrongLiteral(second) ?? replacing(first, "new Object()");
      if (isString(third) && !isString(first)) return wrongLiteral(first);
      return isString(first) && args.length === 3 ? wrongLiteral(second) : undefined;
    case "assertTrue":
    case "assertFalse": {
      const [condition, ...others] = args.filter((arg) => !isString(arg));
      return condition && others.length === 0 ? replacing(condition, `${nameOf(call) === "assertFalse"}`) : undefined;
    }
    case "assertThrows":
      return first.kind() === "class_literal" ? replacing(first, UNTHROWN) : undefined;
    case "isEqualTo":
    case "hasSize":
      return args.length === 1 && nameOf(firstCall(call)) === "assertThat" && !/using|ignoring/.test(call.text())
        ? wrongLiteral(first)
        : undefined;
    case "assertThat": {
      const matcher = args.at(-1);
      const isExact = matcher?.kind() === "method_invocation" && ["is", "equalTo"].includes(nameOf(matcher));
      return isExact && args.length > 1 ? wrongLiteral(argumentsOf(matcher)[0]) : undefined;
    }
    default:
      return undefined;
  }
}

/** A test that passes by throwing never gets to its later assertions, and a bare `@MethodSource` goes by the test's name. */
function canBeCopied(test: SgNode): boolean {
  const modifiers = test.children().find((node) => node.kind() === "modifiers");
  const words = modifiers ? nodesOf(modifiers, "identifier").map((word) => word.text()) : [];
  const bare = modifiers ? nodesOf(modifiers, "marker_annotation").map(nameOf) : [];
  return (
    !words.some((word) => word.startsWith("expected")) &&
    !bare.some((name) => name.endsWith("Source")) &&
    !nodesOf(test, "method_invocation").some((call) => /^expect(Message|Cause)?$/.test(nameOf(call)))
  );
}

export function expectations({ node }: TestSyntax): Expectation[] {
  const body = node.field("body");
  if (!body || !canBeCopied(node)) return [];
  return nodesOf(body, "method_invocation", "assert_statement")
    .filter((assertion) => isSurelyReached(assertion, body, FLOW))
    .flatMap((assertion) => {
      const condition = assertion.kind() === "assert_statement" && assertion.child(1);
      const edit = condition ? replacing(condition, "Boolean.FALSE") : wrongEdit(assertion);
      return edit ? [{ ...edit, form: nameOf(assertion) || "assert" }] : [];
    });
}
