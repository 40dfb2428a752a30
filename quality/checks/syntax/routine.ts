import { kindOf, type SgNode } from "#syntax";
import { bindingOf, partsOf, returnedBy, statementsOf, unwrap } from "./expressions.js";
import { BLOCKS, CLASSES, COMMENTS, kindsInAnyLanguage, ROUTINES, STRINGS, wordSet } from "./grammar.js";

const PREAMBLES = kindsInAnyLanguage("decorators");
const WITH_TAIL = kindsInAnyLanguage("functionsWithTail");
const EXPORTS = kindsInAnyLanguage("exports");
const ANONYMOUS = /^(async ?)?(\(|[\w$]+ ?=>|function ?\(|lambda\b|func\()/;
const RECEIVERS = wordSet("self cls this void");

const lastNameOf = (path: string) => path.split(/::|\./).at(-1) ?? "";

/**
 * A function or method of any language. Calls into the syntax tree are slow, so each part is read when first needed.
 */
export class Routine {
  readonly text: string;
  /** Offsets in the file's text. */
  readonly start: number;
  readonly end: number;
  /** The first and the last, from 1. */
  readonly lines: [number, number];
  #body?: SgNode;
  #parameters?: string[];
  #name?: string;
  #statements?: readonly SgNode[];
  #bodyText?: string;

  constructor(
    readonly node: SgNode,
    private readonly fileText: string,
  ) {
    const { start, end } = node.range();
    this.start = start.index;
    this.end = end.index;
    this.lines = [start.line + 1, end.line + 1];
    this.text = fileText.slice(this.start, this.end);
  }

  /** It is written as an argument or an item, and so has no name. This reads only the text, which is cheap. */
  get isCallback(): boolean {
    return /[(,]\s*$/.test(this.fileText.slice(Math.max(0, this.start - 40), this.start)) && ANONYMOUS.test(this.text);
  }

  /** Undefined for a member that is only declared. */
  get body(): SgNode | undefined {
    this.#body ??= this.node.field("body") ?? undefined;
    return this.#body;
  }

  /** Empty for a callback. */
  get name(): string {
    if (this.isCallback) return "";
    this.#name ??= lastNameOf(
      (this.node.field("name") ?? this.declarator?.field("declarator"))?.text() ?? this.givenName,
    );
    return this.#name;
  }

  /** All that comes before the body: modifiers, name, parameters and types. */
  get header(): string {
    return this.text.slice(0, this.text.length - this.bodyText.length);
  }

  get bodyText(): string {
    this.#bodyText ??= this.body?.text() ?? "";
    return this.#bodyText;
  }

  get preamble(): string {
    return commentsAbove(this.node)
      .map((one) => one.text())
      .join("\n");
  }

  get docstring(): SgNode | undefined {
    const [first] = this.body && this.text.includes("def ") ? statementsOf(this.body) : [];
    return first && STRINGS.has(kindOf(unwrap(first))) ? unwrap(first) : undefined;
  }

  /** The body's statements, without a docstring. An expression that is the whole body counts as one. */
  get statements(): readonly SgNode[] {
    this.#statements ??= (this.body ? statementsOf(this.body) : []).slice(this.docstring ? 1 : 0);
    return this.#statements;
  }

  /** The last expression, where it is the result with no `return`: in Rust, in a lambda and in an arrow function. */
  get tail(): SgNode | undefined {
    if (!BLOCKS.has(kindOf(this.body))) return this.body;
    const last = WITH_TAIL.has(kindOf(this.node)) ? this.statements.at(-1) : undefined;
    return last && !last.text().endsWith(";") ? last : undefined;
  }

  /** What its last statement gives. */
  get result(): SgNode | undefined {
    const last = this.statements.at(-1);
    return last && (returnedBy(last) ?? this.tail);
  }

  /** The parameters' names, without the receiver's. */
  get parameters(): string[] {
    if (this.#parameters) return this.#parameters;
    const list = (this.declarator ?? this.node).field("parameters") ?? this.node.field("parameter");
    this.#parameters = (list ? namesIn(list) : []).filter((name) => !RECEIVERS.has(name));
    return this.#parameters;
  }

  /** The class, trait or receiver that it belongs to: its name, and its text up to the body. */
  get owner(): { name: string; header: string } | undefined {
    const outer = this.node.ancestors().find((one) => CLASSES.has(kindOf(one)) || ROUTINES.has(kindOf(one)));
    if (outer && CLASSES.has(kindOf(outer))) {
      const text = outer.text();
      const header = text.slice(0, text.length - (outer.field("body")?.text().length ?? 0));
      return { name: (outer.field("name") ?? outer.field("type"))?.text() ?? "", header };
    }
    const receiver = this.node.field("receiver")?.find({ rule: { kind: "type_identifier" } });
    const name = receiver?.text() ?? this.declarator?.field("declarator")?.text().split("::").at(-2);
    return name ? { name, header: name } : undefined;
  }

  /** It is called on an object. */
  get isMethod(): boolean {
    return this.owner !== undefined && !/\bstatic\b/.test(this.header);
  }

  get overrides(): boolean {
    const isOfTrait = kindOf(this.node) === "function_item" && this.owner?.header.includes(" for ");
    return Boolean(isOfTrait) || /\boverride\b/i.test(this.header) || this.preamble.includes("@override");
  }

  /** In C++, the part that holds the name and the parameters. */
  private get declarator(): SgNode | undefined {
    let node = this.node.field("declarator") ?? undefined;
    while (node && kindOf(node) !== "function_declarator") node = partsOf(node).at(-1);
    return node;
  }

  private get givenName(): string {
    const parent = this.node.parent();
    const holder = kindOf(parent) === "expression_list" ? parent?.parent() : parent;
    return (holder && (bindingOf(holder)?.name ?? holder.field("key")?.text())) ?? "";
  }
}

/** The decorators, attributes and comments above a definition. */
export function commentsAbove(node: SgNode): SgNode[] {
  const parent = node.parent();
  const outer = parent && EXPORTS.has(kindOf(parent)) ? parent : node;
  const above: SgNode[] = [];
  for (let one = outer.prev(); one && (PREAMBLES.has(kindOf(one)) || COMMENTS.has(kindOf(one))); one = one.prev())
    above.unshift(one);
  return above;
}

function namesIn(parameter: SgNode): string[] {
  if (/^(identifier|shorthand_property_identifier_pattern)$/.test(kindOf(parameter))) return [parameter.text()];
  const others = ["type", "value", "default_value"].map((field) => parameter.field(field)?.id());
  return partsOf(parameter)
    .filter((part) => !others.includes(part.id()) && kindOf(part) !== "modifiers")
    .flatMap(namesIn);
}
