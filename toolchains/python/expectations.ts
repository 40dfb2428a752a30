import {
  type Expectation,
  namedChildren,
  nodesOf,
  replacing,
  type SgNode,
  spanOf,
  type TestSyntax,
  wrongNumber,
  wrongString,
} from "forge-agent/kit";
import { calleeOf, definitionOf, lastNameOf, scopeOf } from "./nodes.js";

const WRONG = '"~wrong~"';
/** Decorators and context managers that are known to run what they wrap, and to let its failure out. */
const TRANSPARENT =
  /(^|\.)(mark\.\w+|patch(\.\w+)?|skip(If|Unless)\w*|given|example|settings|expand|(override|modify)_settings|freeze_time|tag|subTest|open|TemporaryDirectory|NamedTemporaryFile|context|catch_warnings|(app|test_request)_context|isolated_filesystem)$/;
const EQUALITIES = /^assert(Equals?|Is|(List|Dict|Set|Tuple|Sequence|MultiLine|Count)Equal)$/;
/** Values that are meant to equal many others. */
const MATCHER = /^(\w+\.)*(approx|ANY|Any\w*|Is[A-Z]\w*|\w*Match\w*)\b/;

const isLiteral = (node: SgNode) =>
  ["integer", "float", "string", "true", "false", "none", "list", "tuple", "dictionary", "set"].includes(
    String(node.kind()),
  );

function wrongValue(node: SgNode): string {
  const text = node.text();
  return (node.is("string") ? wrongString(text) : wrongNumber(text)) ?? WRONG;
}

/** Of two values that a test holds equal, the one that it expects. Undefined if the other might equal anything. */
function expectedOf(left: SgNode, right: SgNode): SgNode | undefined {
  const isReversed = (isLiteral(left) && !isLiteral(right)) || /^(expect|want)/.test(left.text());
  const [actual, expected] = isReversed ? [right, left] : [left, right];
  return MATCHER.test(actual.text()) ? undefined : expected;
}

const negated = (form: string, node: SgNode): Expectation => ({
  ...replacing(node, `not (${node.text()})`),
  form,
  weak: true,
});

function ofAssert(statement: SgNode): Expectation[] {
  const [condition] = namedChildren(statement);
  if (!condition) return [];
  const [left, operator, right, more] = condition.is("comparison_operator") ? condition.children() : [];
  const expected = left && right && !more && operator?.text() === "==" ? expectedOf(left, right) : undefined;
  return [expected ? { ...replacing(expected, wrongValue(expected)), form: "assert" } : negated("assert", condition)];
}

function ofCall(call: SgNode): Expectation[] {
  const form = lastNameOf(call);
  const all = namedChildren(call.field("arguments"));
  const [first, second] = all.filter((argument) => !argument.is("keyword_argument"));
  if (!first || all.some((argument) => argument.is("list_splat") || argument.is("generator_expression"))) return [];
  const wrong = (node: SgNode | undefined, text: string) => (node ? [{ ...replacing(node, text), form }] : []);
  if (/^(pytest\.)?raises$|^self\.assertRaises(Regex)?$/.test(calleeOf(call))) return wrong(first, "GeneratorExit");
  if (calleeOf(call) !== `self.${form}` || !call.field("arguments")?.is("argument_list")) return [];
  if (form === "assertTrue" || form === "assertFalse") return [negated(form, first)];
  if (form === "assertIsNone") return wrong(first, WRONG);
  if (form === "assertIn") return wrong(second, "()");
  if (form === "assertAlmostEqual") return wrong(second, 'float("nan")');
  const expected = second && EQUALITIES.test(form) ? expectedOf(first, second) : undefined;
  return expected ? wrong(expected, wrongValue(expected)) : [];
}

const managersOf = (statement: SgNode) =>
  namedChildren(namedChildren(statement)[0]).map((item) => {
    const value = item.field("value") ?? item;
    return value.is("as_pattern") ? (namedChildren(value)[0] ?? value) : value;
  });

/** The expectations of a block that is sure to run, and of the blocks in it that are too. */
function within(block: SgNode | null): Expectation[] {
  return namedChildren(block).flatMap((statement) => {
    const [first] = namedChildren(statement);
    if (statement.is("assert_statement")) return ofAssert(statement);
    if (statement.is("expression_statement")) return first?.is("call") ? ofCall(first) : [];
    if (statement.is("for_statement")) {
      const items = statement.field("right");
      const isFilled =
        items && (items.is("list") || items.is("tuple")) && namedChildren(items).some((item) => !item.is("list_splat"));
      return isFilled ? within(statement.field("body")) : [];
    }
    const managers = statement.is("with_statement") ? managersOf(statement) : [];
    if (managers.length === 0) return [];
    if (managers.every((manager) => TRANSPARENT.test(calleeOf(manager)))) return within(statement.field("body"));
    return managers.length === 1 && managers[0]?.is("call") ? ofCall(managers[0]) : [];
  });
}

export function expectations({ node }: TestSyntax): Expectation[] {
  const test = definitionOf(node);
  const owner = scopeOf(test);
  const decorators = [node, owner?.parent()].flatMap((holder) =>
    holder?.is("decorated_definition") ? namedChildren(holder).slice(0, -1) : [],
  );
  if (!decorators.every((decorator) => TRANSPARENT.test(calleeOf(namedChildren(decorator)[0])))) return [];
  // A plain TestCase never awaits its tests.
  const bases = owner?.field("superclasses")?.text();
  if (test.text().startsWith("async") && bases && !bases.includes("Async")) return [];
  const own = (...kinds: string[]) => nodesOf(test, ...kinds).filter((exit) => scopeOf(exit)?.id() === test.id());
  if (own("yield").length > 0) return [];
  const [exit] = own("return_statement", "break_statement", "continue_statement");
  return within(test.field("body")).filter(({ start }) => !exit || start < spanOf(exit).start);
}
