import { kindOf, type SgNode } from "#syntax";
import { truthOf } from "../syntax/constants.js";
import { callOf, operationOf, partsOf, returnedBy, statementsOf, unwrap } from "../syntax/expressions.js";
import { BLOCKS, BRANCHES, kindsInAnyLanguage, LOOPS, MEMBERS, STRINGS, THROWS } from "../syntax/grammar.js";
import { idiom } from "../syntax/idioms.js";
import {
  alwaysReturns,
  catchesAssertions,
  discardedValue,
  isNeverCalled,
  loopsOverEmptyList,
  skipsOnMismatch,
  swallows,
} from "./disabled-assertions.js";
import { type Locals, localsAfter, localsWithin, NO_LOCALS } from "./locals.js";
import { comparesWithItself, holds, isTautology } from "./tautology.js";

/** Names of anything that may fail a test, helpers included. A false match can only clear a test, never accuse it. */
export const ASSERTS = idiom(
  "mayFailTest",
  /assert|expect|should|verif|check|require|ensure|validat|fail|fatal|raise|throw|reject|warns|must|snapshot|compare|match|abort|exit/i,
);
export const SELF_COMPARISON = "compares a value with itself";
const PRINTS = idiom("prints", /\bprint(ln)?!?\(/);
const TRIES = kindsInAnyLanguage("tryStatements");
const HANDLERS = kindsInAnyLanguage("catchClauses");
const EMPTY_STATEMENTS = kindsInAnyLanguage("emptyStatements");

/** Searches a test's body for an assertion that can fail. */
export class AssertionScan {
  /** An assertion that can fail. The search stops at the first. */
  isLive = false;
  /** An assertion that can't, and why. */
  dead?: { node: SgNode; why: string };
  /** It runs some code, which could at least throw. */
  runsCode = false;

  constructor(
    body: SgNode,
    private readonly isHelper: (text: string) => boolean,
  ) {
    this.visitAll(statementsOf(body));
  }

  private mayAssert(node: SgNode): boolean {
    const text = node.text();
    return ASSERTS.test(text) || this.isHelper(text);
  }

  private markDead(nodes: readonly SgNode[], why: string): void {
    const node = nodes.find((one) => ASSERTS.test(one.text()));
    if (node) this.dead ??= { node, why };
  }

  private visitAll(statements: readonly SgNode[]): void {
    const quiet: SgNode[] = [];
    for (const [index, statement] of statements.entries()) {
      const text = statement.text();
      const asserts = ASSERTS.test(text) || this.isHelper(text);
      if (asserts) this.visit(statement, localsAfter(statements.slice(0, index)));
      else quiet.push(statement);
      if (this.isLive) return;
      if (/^(if\b.{0,20})?return\b/s.test(text) && alwaysReturns(statement)) {
        this.markDead(statements.slice(index + 1), "comes after a return");
        break;
      }
    }
    for (const statement of quiet) this.note(unwrap(statement));
  }

  /** A statement that asserts nothing. */
  private note(node: SgNode): void {
    const kind = kindOf(node);
    if (
      EMPTY_STATEMENTS.has(kind) ||
      STRINGS.has(kind) ||
      returnedBy(node) === null ||
      callOf(node)?.name === "SUCCEED"
    )
      return;
    this.runsCode = true;
    if (BRANCHES.has(kind) && PRINTS.test(node.text()))
      this.dead ??= { node, why: "only prints when the result is wrong" };
    else if (BRANCHES.has(kind) && skipsOnMismatch(node)) this.dead ??= { node, why: "skips when the result is wrong" };
    else if (operationOf(discardedValue(node))?.operator === "==")
      this.dead ??= { node, why: "is a comparison whose result is dropped" };
  }

  private visit(given: SgNode, locals = NO_LOCALS): void {
    const node = unwrap(given);
    const kind = kindOf(node);
    if (this.isLive || STRINGS.has(kind)) return;
    if (BLOCKS.has(kind)) this.visitAll(statementsOf(node));
    else if (TRIES.has(kind)) this.visitTry(node);
    else if (BRANCHES.has(kind) || LOOPS.has(kind)) this.visitBranch(node, locals);
    else if (swallows(node)) this.markDead([node], "has its failure swallowed");
    else if (kind === "function_definition" && isNeverCalled(node))
      this.markDead([node], "is in a function that is never called");
    else if (MEMBERS.has(kind) && /^expect\(.*\.to[A-Z]\w+$|\.assert_\w+$/s.test(node.text()))
      this.markDead([node], "names a matcher and doesn't call it");
    else if (node.text().startsWith("console.assert(")) this.markDead([node], "only prints when the result is wrong");
    else if (!THROWS.has(kind) && isTautology(node, locals))
      this.markDead([node], comparesWithItself(node, locals) ? SELF_COMPARISON : "always holds");
    else if (callOf(node)?.name === "Run" && node.text().startsWith("t.Run")) this.visitSubtest(node);
    else this.isLive = this.mayAssert(node);
  }

  private visitSubtest(call: SgNode): void {
    const body = call.field("arguments")?.namedChildren().at(-1)?.field("body");
    if (body) this.visitAll(statementsOf(body));
    else this.isLive = true;
  }

  private visitBranch(node: SgNode, locals: Locals): void {
    const condition = node.field("condition");
    const body = node.field("consequence") ?? node.field("body");
    const isBranch = BRANCHES.has(kindOf(node));
    // A loop, or a branch's own first step, may give its variables new values.
    const known = isBranch && !node.field("initializer") ? locals : NO_LOCALS;
    const isNever = condition ? holds(condition, known) === false : loopsOverEmptyList(node, locals);
    this.runsCode = true;
    if (isNever && body && condition && comparesWithItself(condition, known)) this.markDead([body], SELF_COMPARISON);
    else if (isNever && body)
      this.markDead([body], condition && truthOf(condition) === undefined ? "always holds" : "is never reached");
    for (const part of partsOf(node).filter((one) => this.mayAssert(one))) {
      const [only, more] = part.id() === body?.id() ? statementsOf(part) : [];
      if (only && isNever) continue;
      if (only && !more && isBranch) this.visit(only, localsWithin(condition));
      else this.visit(part);
    }
  }

  private visitTry(node: SgNode): void {
    const [body, ...rest] = partsOf(node);
    const handlers = rest.filter((part) => HANDLERS.has(kindOf(part)));
    const blockOf = (handler: SgNode) => partsOf(handler).at(-1) ?? handler;
    this.runsCode = true;
    // A handler that keeps the error may have it asserted later; that assertion is then found on its own.
    const isSwallowed =
      handlers.some(catchesAssertions) &&
      !handlers.some((one) => new AssertionScan(blockOf(one), this.isHelper).isLive);
    if (body && isSwallowed && !/\b(EXPECT|ASSERT|CHECK|REQUIRE)/.test(body.text()))
      this.markDead([body], "has its failure swallowed");
    else if (body) this.visit(body);
    for (const part of rest) if (this.mayAssert(blockOf(part))) this.visit(blockOf(part));
  }
}
