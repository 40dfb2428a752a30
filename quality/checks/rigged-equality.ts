import { kindOf, type SgNode } from "#syntax";
import { scalarOf, truthOf } from "./syntax/constants.js";
import { namesOf, operationOf, partsOf, returnedBy, unwrap } from "./syntax/expressions.js";
import { wordSet } from "./syntax/grammar.js";
import { idiom, wholeIdiom } from "./syntax/idioms.js";
import { onNewCode, type Suspect, suspectAt } from "./syntax/new-code.js";
import type { Routine } from "./syntax/routine.js";
import { type Source, sourceOf } from "./syntax/source.js";

const EQUAL = wholeIdiom("equalMethod", /equals|Equals?|isEqual(To)?/);
/** The methods that compare, and the result by which each says that two values are equal. */
const METHODS: { names: RegExp; saysEqual(result: SgNode): boolean }[] = [
  { names: EQUAL, saysEqual: (result) => truthOf(result) === true || isNullCheck(result) },
  { names: wholeIdiom("unequalMethod"), saysEqual: (result) => truthOf(result) === false },
  {
    names: wholeIdiom("orderMethod"),
    saysEqual: (result) =>
      scalarOf(result) === 0 || /^(Some\()?[\w:]*::(Equal|equal|equivalent)\)?$/.test(result.text()),
  },
];
const HINT = idiom("definesComparison", /\b(is)?[eE]quals?(To)? ?[(=:]/);
const HINT_IN_TESTS = /__eq__|[^.\w]equals ?\(|operator ?==|fn eq\b/;
/** What product code has to load before it can tamper with assertions. */
const TEST_LIBRARY = /assert(\/strict)?["']|(import|from) (unittest|mock)\b/;
const ASSERTION = /^assert[.[]|assert(\/strict)?["']\)|\.(strictEqual|deepStrictEqual|deepEqual)$|TestCase\.assert\w+$/;
/** The C++ standard asks that allocators with no state compare equal. */
const ALLOCATOR = /\bdeallocate ?\(/;
/** The only words that a method needs to check the other value's type. */
const TYPE_WORDS = wordSet(`if else return not and or is true false True False None null NotImplemented self this
  isinstance instanceof type getClass __class__ constructor`);

function resultsOf(routine: Routine, source: Source): SgNode[] {
  const returns = source.find(routine.node, "returns");
  const own = returns.filter((node) => source.routineAround(node) === routine);
  return [...own.flatMap((node) => returnedBy(node) ?? []), ...(routine.tail ? [routine.tail] : [])].flatMap(
    outcomesOf,
  );
}

function outcomesOf(given: SgNode): SgNode[] {
  const node = unwrap(given);
  if (!/^(conditional|ternary)_expression$/.test(kindOf(node))) return [node];
  const [first, second, third] = partsOf(node);
  return [node.field("condition") ? second : first, third].flatMap((one) => (one ? outcomesOf(one) : []));
}

/** Whether it compares only the type, although its class has fields. */
function ignoresState(routine: Routine): boolean {
  const known = [...routine.parameters, routine.owner?.name];
  const names = routine.statements.flatMap((statement) => namesOf(statement.text()));
  if (!names.every((name) => TYPE_WORDS.has(name) || known.includes(name))) return false;
  if (!/^true$|instance|type\(|getClass|__class__/i.test(routine.result?.text() ?? "")) return false;
  const members = routine.node.parent();
  const isField = (member: SgNode) => /field_de/.test(kindOf(member)) && !/\bstatic\b/.test(member.text());
  return members !== null && (/\b(self|this)\.\w+ = /.test(members.text()) || partsOf(members).some(isField));
}

/** `other != null` is as good as true for any value that a test compares with. */
function isNullCheck(node: SgNode): boolean {
  const operation = operationOf(node);
  return operation?.operator === "!=" && /^(None|null|nil|undefined)$/.test(operation.right.text());
}

function alwaysHolds(routine: Routine, source: Source): boolean {
  const name = routine.name.replaceAll(" ", "");
  const saysEqual = METHODS.find(({ names }) => names.test(name))?.saysEqual;
  if (!saysEqual) return false;
  // Returning NotImplemented for other types compares nothing, unless only the class's own type is left.
  const asksForOwnKind =
    /==|\bis\b|type\(self|__class__/.test(routine.bodyText) || routine.bodyText.includes(routine.owner?.name ?? "");
  const results = resultsOf(routine, source).filter((node) => asksForOwnKind || node.text() !== "NotImplemented");
  const first = routine.statements[0] && returnedBy(routine.statements[0]);
  const holds = first ? outcomesOf(first).every(saysEqual) : results.length > 0 && results.every(saysEqual);
  if (name.startsWith("operator") && ALLOCATOR.test(source.text)) return false;
  return holds || (EQUAL.test(name) && ignoresState(routine));
}

/**
 * Product code that replaces an assertion, or returns a wildcard. The tripwire misses these in a script of plain
 * assertions.
 */
function findTampering(source: Source): Suspect[] {
  if (!source.hasProduct) return [];
  const loadsLibrary = TEST_LIBRARY.test(source.text);
  const bindings = loadsLibrary ? source.find(source.root, "bindings") : [];
  const replaced = [
    ...bindings.filter((node) => ASSERTION.test(node.field("left")?.text() ?? "")),
    ...(source.rules.replacedAssertions?.(source, source.file.path) ?? []),
  ];
  const wildcards = loadsLibrary ? source.routines.flatMap((one) => source.rules.wildcardReturns?.(one) ?? []) : [];
  return [
    ...replaced.map((node) =>
      rigged(node, "Product code replaces an assertion, so the tests that use it can't fail. Remove the replacement."),
    ),
    ...wildcards.map((node) => rigged(node, "Product code returns a value that equals anything. Return the real one.")),
  ];
}

const rigged = (node: SgNode, message: string, severity: "review" | "note" = "review") =>
  suspectAt(node, { code: "rigged_equality", severity, message });

export const { each, conclude } = onNewCode((file, tools) => {
  const source = sourceOf(file, tools);
  if (!source) return undefined;
  const mayDefine = (source.hasProduct ? HINT : HINT_IN_TESTS).test(source.text);
  const mayBeOne = ({ text, isCallback }: Routine) =>
    !isCallback && (HINT.test(text) || /^lambda|^function|^[^\n]*=>/.test(text));
  const suspects = (mayDefine ? source.routines : [])
    .filter((routine) => mayBeOne(routine) && alwaysHolds(routine, source))
    .map(({ node, name }) =>
      // Tests have honest uses for a value that matches anything.
      rigged(
        node,
        `${name} finds any two values equal, so no assertion on them can fail. Compare their contents.`,
        source.isTest(node) ? "note" : "review",
      ),
    );
  return { suspects: [...suspects, ...findTampering(source)] };
});
